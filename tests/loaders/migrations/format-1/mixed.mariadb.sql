CREATE TABLE `author_year` (
  `author` longtext DEFAULT NULL,
  `year` int(11) DEFAULT NULL,
  `papers` int(11) DEFAULT NULL,
  `first_author_papers` int(11) DEFAULT NULL,
  `fractional_papers` double DEFAULT NULL,
  `_row_number` bigint(20) unsigned NOT NULL INVISIBLE AUTO_INCREMENT,
  PRIMARY KEY (`_row_number`),
  KEY `author` (`author`(64),`year`),
  KEY `papers` (`papers`,`year`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_nopad_bin ROW_FORMAT=DYNAMIC;
INSERT INTO `author_year` (`author`, `year`, `papers`, `first_author_papers`, `fractional_papers`) VALUES
  ('Ann Vell',2020,1,1,0.5e0),
  ('Bo Tarn',2020,1,0,0.5e0),
  ('Cy Orm',1999,2,1,1.0e0),
  ('Dörte Quill',2021,1,1,1.0e0),
  ('Finn Marsh',2018,1,1,1.0e0),
  ('D. Quill',2021,1,1,1.0e0);
CREATE TABLE `authorships` (
  `publication_id` varchar(500) DEFAULT NULL,
  `role` longtext DEFAULT NULL,
  `position` int(11) DEFAULT NULL,
  `name` longtext DEFAULT NULL,
  `orcid` longtext DEFAULT NULL,
  `affiliation` longtext DEFAULT NULL,
  `_row_number` bigint(20) unsigned NOT NULL INVISIBLE AUTO_INCREMENT,
  PRIMARY KEY (`_row_number`),
  KEY `publication_id` (`publication_id`),
  KEY `name` (`name`(64))
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_nopad_bin ROW_FORMAT=DYNAMIC;
INSERT INTO `authorships` (`publication_id`, `role`, `position`, `name`, `orcid`, `affiliation`) VALUES
  ('conf/tide/VellT20','author',1,'A. Vell',NULL,NULL),
  ('conf/tide/VellT20','author',2,'Bo Tarn',NULL,NULL),
  ('journals/weir/Orm99','author',1,'Cy Orm',NULL,NULL),
  ('journals/weir/Orm99','author',2,'Cy Orm',NULL,NULL),
  ('pmid:7','author',1,'Dörte Quill',NULL,'Department of Tides, University of Marsh, Kiel, Germany.'),
  ('doi:10.5555/atlas','author',1,'Finn Marsh',NULL,NULL),
  ('hash:1ed1ed5fb1301f1fc6c5fdf9','author',1,'D. Quill',NULL,NULL);
CREATE TABLE `bibmill_aliases` (
  `name` longtext DEFAULT NULL,
  `author` longtext DEFAULT NULL,
  `_row_number` bigint(20) unsigned NOT NULL INVISIBLE AUTO_INCREMENT,
  PRIMARY KEY (`_row_number`),
  KEY `name` (`name`(64))
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_nopad_bin ROW_FORMAT=DYNAMIC;
INSERT INTO `bibmill_aliases` (`name`, `author`) VALUES
  ('A. Vell','Ann Vell');
CREATE TABLE `bibmill_paths` (
  `table_name` longtext DEFAULT NULL,
  `position` int(11) DEFAULT NULL,
  `column_name` longtext DEFAULT NULL,
  `path` longtext DEFAULT NULL,
  `kind` longtext DEFAULT NULL,
  `blank` tinyint(1) DEFAULT NULL,
  `design` longtext DEFAULT NULL,
  `_row_number` bigint(20) unsigned NOT NULL INVISIBLE AUTO_INCREMENT,
  PRIMARY KEY (`_row_number`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_nopad_bin ROW_FORMAT=DYNAMIC;
INSERT INTO `bibmill_paths` (`table_name`, `position`, `column_name`, `path`, `kind`, `blank`, `design`) VALUES
  ('part',1,'_id','part','bigint',0,'{\"indexes\": [\"_id\"], \"parent\": \"\", \"source\": \"xml:part\", \"last_id\": 2, \"key\": [], \"number\": 0}'),
  ('part',2,'id','part/@id','bigint',0,NULL),
  ('part',3,'name','part/name','text',0,NULL),
  ('part',4,'size','part/size','bigint',0,NULL),
  ('part_tag',1,'_id','part/tag','bigint',0,'{\"indexes\": [\"_id\", \"_parent_id\"], \"parent\": \"part\", \"source\": \"xml:part\", \"last_id\": 2, \"key\": [], \"number\": 1}'),
  ('part_tag',2,'_parent_id',NULL,'bigint',0,NULL),
  ('part_tag',3,'_position',NULL,'integer',0,NULL),
  ('part_tag',4,'tag','part/tag','text',0,NULL);
CREATE TABLE `bibmill_tables` (
  `name` longtext DEFAULT NULL,
  `source` longtext DEFAULT NULL,
  `_row_number` bigint(20) unsigned NOT NULL INVISIBLE AUTO_INCREMENT,
  PRIMARY KEY (`_row_number`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_nopad_bin ROW_FORMAT=DYNAMIC;
INSERT INTO `bibmill_tables` (`name`, `source`) VALUES
  ('publications','dblp'),
  ('publications','file'),
  ('publications','pubmed'),
  ('authorships','dblp'),
  ('authorships','file'),
  ('authorships','pubmed'),
  ('keywords','dblp'),
  ('keywords','file'),
  ('keywords','pubmed'),
  ('persons','dblp'),
  ('persons','file'),
  ('persons','pubmed'),
  ('person_names','dblp'),
  ('person_names','file'),
  ('person_names','pubmed'),
  ('extras','dblp'),
  ('extras','file'),
  ('extras','pubmed'),
  ('author_year','dblp'),
  ('author_year','file'),
  ('author_year','pubmed'),
  ('bibmill_aliases','dblp'),
  ('bibmill_aliases','file'),
  ('bibmill_aliases','pubmed'),
  ('bibmill_versions','dblp'),
  ('bibmill_versions','file'),
  ('bibmill_versions','pubmed'),
  ('rejects','dblp'),
  ('rejects','file'),
  ('rejects','pubmed'),
  ('rejects','xml:part'),
  ('loads','dblp'),
  ('loads','file'),
  ('loads','pubmed'),
  ('loads','xml:part'),
  ('bibmill_tables','dblp'),
  ('bibmill_tables','file'),
  ('bibmill_tables','pubmed'),
  ('bibmill_tables','xml:part'),
  ('part','xml:part'),
  ('part_tag','xml:part'),
  ('bibmill_paths','xml:part');
CREATE TABLE `bibmill_versions` (
  `id` varchar(500) DEFAULT NULL,
  `version` int(11) DEFAULT NULL,
  `_row_number` bigint(20) unsigned NOT NULL INVISIBLE AUTO_INCREMENT,
  PRIMARY KEY (`_row_number`),
  KEY `id` (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_nopad_bin ROW_FORMAT=DYNAMIC;
INSERT INTO `bibmill_versions` (`id`, `version`) VALUES
  ('pmid:7',2);
CREATE TABLE `extras` (
  `record_id` varchar(500) DEFAULT NULL,
  `position` int(11) DEFAULT NULL,
  `name` longtext DEFAULT NULL,
  `value` longtext DEFAULT NULL,
  `attributes` longtext DEFAULT NULL,
  `_row_number` bigint(20) unsigned NOT NULL INVISIBLE AUTO_INCREMENT,
  PRIMARY KEY (`_row_number`),
  KEY `record_id` (`record_id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_nopad_bin ROW_FORMAT=DYNAMIC;
INSERT INTO `extras` (`record_id`, `position`, `name`, `value`, `attributes`) VALUES
  ('conf/tide/VellT20',6,'ee','https://doi.org/10.5555/tide.1',NULL),
  ('conf/tide/VellT20',7,'cite','journals/weir/Orm99','{\"label\": \"Orm 99\"}'),
  ('conf/tide/VellT20',8,'cite','...',NULL),
  ('homepages/1',3,'title','Home Page',NULL),
  ('pmid:7',28,'Reference/Citation','Orm C. Eels. 1999.',NULL),
  ('pmid:7',30,'Reference/ArticleId','10.5555/EEL.9','{\"IdType\": \"doi\"}'),
  ('pmid:7',31,'cite','pmid:5','{\"IdType\": \"pubmed\"}'),
  ('pmid:7',33,'Reference/Citation','Tarn B. Sand.',NULL),
  ('doi:10.5555/atlas',1,'TY','CHAP',NULL),
  ('hash:1ed1ed5fb1301f1fc6c5fdf9',1,'entrytype','article',NULL),
  ('hash:1ed1ed5fb1301f1fc6c5fdf9',2,'key','q21',NULL);
CREATE TABLE `keywords` (
  `publication_id` varchar(500) DEFAULT NULL,
  `position` int(11) DEFAULT NULL,
  `keyword` longtext DEFAULT NULL,
  `scheme` longtext DEFAULT NULL,
  `_row_number` bigint(20) unsigned NOT NULL INVISIBLE AUTO_INCREMENT,
  PRIMARY KEY (`_row_number`),
  KEY `publication_id` (`publication_id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_nopad_bin ROW_FORMAT=DYNAMIC;
INSERT INTO `keywords` (`publication_id`, `position`, `keyword`, `scheme`) VALUES
  ('pmid:7',1,'mussels','nlm');
CREATE TABLE `loads` (
  `number` int(11) DEFAULT NULL,
  `loaded_at` datetime(6) DEFAULT NULL,
  `input` longtext DEFAULT NULL,
  `source` longtext DEFAULT NULL,
  `digest` longtext DEFAULT NULL,
  `partial` tinyint(1) DEFAULT NULL,
  `format_version` int(11) DEFAULT NULL,
  `_row_number` bigint(20) unsigned NOT NULL INVISIBLE AUTO_INCREMENT,
  PRIMARY KEY (`_row_number`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_nopad_bin ROW_FORMAT=DYNAMIC;
INSERT INTO `loads` (`number`, `loaded_at`, `input`, `source`, `digest`, `partial`, `format_version`) VALUES
  (1,'2027-01-02 16:34:33.690813','dblp.xml','dblp','546a5a2169a1f48d6684d56e1dd5d744',0,1),
  (2,'2027-01-02 16:34:35.100956','pubmed.xml','pubmed','b772eb1fbedce556e65b2996ae3d9f8a',0,1),
  (3,'2027-01-02 16:34:36.575803','chapters.ris','file','12d9c916f969de1c1bebeef8a3b424d3',0,1),
  (4,'2027-01-02 16:34:37.538641','library.bib','file','23469bd5f986eeb0bfda78b22b88c8d3',0,1),
  (5,'2027-01-02 16:34:38.592114','parts.xml','xml:part','d94150bfd789080710bc0f50f6913892',0,1);
CREATE TABLE `part` (
  `_id` bigint(20) DEFAULT NULL,
  `id` bigint(20) DEFAULT NULL,
  `name` longtext DEFAULT NULL,
  `size` bigint(20) DEFAULT NULL,
  `_row_number` bigint(20) unsigned NOT NULL INVISIBLE AUTO_INCREMENT,
  PRIMARY KEY (`_row_number`),
  KEY `_id` (`_id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_nopad_bin ROW_FORMAT=DYNAMIC;
INSERT INTO `part` (`_id`, `id`, `name`, `size`) VALUES
  (1,1,'oar',9),
  (2,2,'net',10);
CREATE TABLE `part_tag` (
  `_id` bigint(20) DEFAULT NULL,
  `_parent_id` bigint(20) DEFAULT NULL,
  `_position` int(11) DEFAULT NULL,
  `tag` longtext DEFAULT NULL,
  `_row_number` bigint(20) unsigned NOT NULL INVISIBLE AUTO_INCREMENT,
  PRIMARY KEY (`_row_number`),
  KEY `_id` (`_id`),
  KEY `_parent_id` (`_parent_id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_nopad_bin ROW_FORMAT=DYNAMIC;
INSERT INTO `part_tag` (`_id`, `_parent_id`, `_position`, `tag`) VALUES
  (1,1,1,'wood'),
  (2,1,2,'long');
CREATE TABLE `person_names` (
  `person_id` varchar(500) DEFAULT NULL,
  `position` int(11) DEFAULT NULL,
  `name` longtext DEFAULT NULL,
  `_row_number` bigint(20) unsigned NOT NULL INVISIBLE AUTO_INCREMENT,
  PRIMARY KEY (`_row_number`),
  KEY `person_id` (`person_id`),
  KEY `name` (`name`(64))
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_nopad_bin ROW_FORMAT=DYNAMIC;
INSERT INTO `person_names` (`person_id`, `position`, `name`) VALUES
  ('homepages/1',1,'Ann Vell'),
  ('homepages/1',2,'A. Vell');
CREATE TABLE `persons` (
  `id` varchar(500) DEFAULT NULL,
  `name` longtext DEFAULT NULL,
  `subtype` longtext DEFAULT NULL,
  `_row_number` bigint(20) unsigned NOT NULL INVISIBLE AUTO_INCREMENT,
  PRIMARY KEY (`_row_number`),
  UNIQUE KEY `id` (`id`),
  KEY `name` (`name`(64)),
  KEY `subtype` (`subtype`(64))
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_nopad_bin ROW_FORMAT=DYNAMIC;
INSERT INTO `persons` (`id`, `name`, `subtype`) VALUES
  ('homepages/1','Ann Vell',NULL);
CREATE TABLE `publications` (
  `id` varchar(500) DEFAULT NULL,
  `source` longtext DEFAULT NULL,
  `type` longtext DEFAULT NULL,
  `subtype` longtext DEFAULT NULL,
  `title` longtext DEFAULT NULL,
  `year` int(11) DEFAULT NULL,
  `venue` longtext DEFAULT NULL,
  `venue_key` longtext DEFAULT NULL,
  `volume` longtext DEFAULT NULL,
  `number` longtext DEFAULT NULL,
  `pages` longtext DEFAULT NULL,
  `doi` longtext DEFAULT NULL,
  `url` longtext DEFAULT NULL,
  `abstract` longtext DEFAULT NULL,
  `modified` date DEFAULT NULL,
  `duplicate_of` varchar(500) DEFAULT NULL,
  `_likeness` int(11) INVISIBLE DEFAULT NULL,
  `_row_number` bigint(20) unsigned NOT NULL INVISIBLE AUTO_INCREMENT,
  PRIMARY KEY (`_row_number`),
  UNIQUE KEY `id` (`id`),
  KEY `doi` (`doi`(64)),
  KEY `venue` (`venue`(64)),
  KEY `venue_key` (`venue_key`(64)),
  KEY `_likeness` (`_likeness`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_nopad_bin ROW_FORMAT=DYNAMIC;
INSERT INTO `publications` (`id`, `source`, `type`, `subtype`, `title`, `year`, `venue`, `venue_key`, `volume`, `number`, `pages`, `doi`, `url`, `abstract`, `modified`, `duplicate_of`, `_likeness`) VALUES
  ('conf/tide/VellT20','dblp','inproceedings',NULL,'Tides and silt at the outer bar.',2020,'TIDE','conf/tide',NULL,NULL,NULL,'10.5555/tide.1','https://doi.org/10.5555/tide.1',NULL,'2021-03-04',NULL,-84498161),
  ('journals/weir/Orm99','dblp','article',NULL,'Eels of the east weir.',1999,'Weir Notes','journals/weir',NULL,NULL,NULL,NULL,NULL,NULL,'2020-01-01',NULL,-406431874),
  ('pmid:7','pubmed','article',NULL,'Mussels of the inner lagoon in winter.',2021,'Lagoon Letters',NULL,'3',NULL,NULL,NULL,'https://pubmed.ncbi.nlm.nih.gov/7/','They close.','2022-05-06',NULL,-1879017829),
  ('doi:10.5555/atlas','file','incollection',NULL,'Sandbanks of the north',2018,NULL,NULL,NULL,NULL,NULL,'10.5555/atlas',NULL,NULL,NULL,NULL,793693941),
  ('hash:1ed1ed5fb1301f1fc6c5fdf9','file','article',NULL,'Mussels of the inner lagoon in winter',2021,'Lagoon Letters',NULL,'3',NULL,NULL,NULL,NULL,NULL,NULL,NULL,-1879017829);
CREATE TABLE `rejects` (
  `input` longtext DEFAULT NULL,
  `offset` bigint(20) DEFAULT NULL,
  `reason` longtext DEFAULT NULL,
  `text` longtext DEFAULT NULL,
  `_row_number` bigint(20) unsigned NOT NULL INVISIBLE AUTO_INCREMENT,
  PRIMARY KEY (`_row_number`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_nopad_bin ROW_FORMAT=DYNAMIC;
CREATE ALGORITHM=MERGE SQL SECURITY INVOKER VIEW `credits` AS select `a`.`publication_id` AS `publication_id`,`a`.`position` AS `position`,coalesce(`listed`.`author`,`a`.`name`) AS `author`,`listed`.`person_id` AS `person_id` from ((`authorships` `a` join `publications` `p` on(`p`.`id` = `a`.`publication_id`)) left join (select `n`.`name` AS `name`,`n`.`person_id` AS `person_id`,`person`.`name` AS `author` from ((`person_names` `n` join `persons` `person` on(`person`.`id` = `n`.`person_id`)) left join `person_names` `other` on(`other`.`name` = `n`.`name` and (`other`.`person_id` <> `n`.`person_id` or `other`.`position` < `n`.`position`))) where `other`.`name` is null) `listed` on(`listed`.`name` = case when `p`.`source` = 'dblp' then `a`.`name` end)) where `a`.`role` = 'author' and `p`.`duplicate_of` is null;
CREATE ALGORITHM=MERGE SQL SECURITY INVOKER VIEW `documents` AS select `p`.`type` AS `doc_type`,(select group_concat(`a`.`name` order by `a`.`position` ASC separator '|') from `authorships` `a` where `a`.`publication_id` = `p`.`id` and `a`.`role` = 'author' limit 1) AS `doc_authors`,`p`.`title` AS `doc_title`,`p`.`year` AS `doc_year` from `publications` `p` where `p`.`duplicate_of` is null;
