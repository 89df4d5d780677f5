"""Which records are one work, and which authorships one person. Each rule works on a partition of rows."""
