"""The bytes of an input: files, compression, archives, HDFS and encodings."""
