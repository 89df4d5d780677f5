CREATE TABLE `author_year` (
  `author` longtext DEFAULT NULL,
  `year` int(11) DEFAULT NULL,
  `papers` int(11) DEFAULT NULL,
  `first_author_papers` int(11) DEFAULT NULL,
  `fractional_papers` double DEFAULT NULL,
  `_row_number` bigint(20) unsigned NOT NULL INVISIBLE AUTO_INCREMENT,
  PRIMARY KEY (`_row_number`),
  KEY `author` (`author`(64),`year`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_nopad_bin ROW_FORMAT=DYNAMIC;
INSERT INTO `author_year` (`author`, `year`, `papers`, `first_author_papers`, `fractional_papers`) VALUES
  ('Ann Lee', 2020, 1, 1, 1.0e0);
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
  ('conf/a', 'author', 1, 'A. Lee', NULL, NULL),
  ('conf/a', 'editor', 1, 'An Editor', NULL, NULL),
  ('pmid:1', 'editor', 1, 'An Editor', NULL, NULL);
CREATE TABLE `bibmill_tables` (
  `name` longtext DEFAULT NULL,
  `source` longtext DEFAULT NULL,
  `_row_number` bigint(20) unsigned NOT NULL INVISIBLE AUTO_INCREMENT,
  PRIMARY KEY (`_row_number`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_nopad_bin ROW_FORMAT=DYNAMIC;
INSERT INTO `bibmill_tables` (`name`, `source`) VALUES
  ('rejects', 'dblp'),
  ('rejects', 'pubmed'),
  ('loads', 'dblp'),
  ('loads', 'pubmed'),
  ('bibmill_tables', 'dblp'),
  ('bibmill_tables', 'pubmed'),
  ('publications', 'dblp'),
  ('publications', 'pubmed'),
  ('authorships', 'dblp'),
  ('authorships', 'pubmed'),
  ('keywords', 'dblp'),
  ('keywords', 'pubmed'),
  ('persons', 'dblp'),
  ('persons', 'pubmed'),
  ('person_names', 'dblp'),
  ('person_names', 'pubmed'),
  ('extras', 'dblp'),
  ('extras', 'pubmed'),
  ('author_year', 'dblp'),
  ('author_year', 'pubmed'),
  ('bibmill_versions', 'dblp'),
  ('bibmill_versions', 'pubmed');
CREATE TABLE `bibmill_versions` (
  `id` varchar(500) DEFAULT NULL,
  `version` int(11) DEFAULT NULL,
  `_row_number` bigint(20) unsigned NOT NULL INVISIBLE AUTO_INCREMENT,
  PRIMARY KEY (`_row_number`),
  KEY `id` (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_nopad_bin ROW_FORMAT=DYNAMIC;
INSERT INTO `bibmill_versions` (`id`, `version`) VALUES
  ('pmid:1', 2);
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
  ('conf/a', 1, 'version', '1', NULL),
  ('pmid:1', 1, 'version', '2', NULL);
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
  ('conf/a', 1, 'Über Graphs.', 'author'),
  ('pmid:1', 1, 'Second version', 'author');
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
  (1, '2027-01-02 06:36:08.624645', 'dblp.xml', 'dblp', 'a74d85d675920c4f17e4dd8bf7d08663a48d5e49ecbcff5744fc040d8db8e8d2', 0, 1),
  (2, '2027-01-02 06:36:08.624645', 'pubmed.xml', 'pubmed', 'a74d85d675920c4f17e4dd8bf7d08663a48d5e49ecbcff5744fc040d8db8e8d2', 0, 1);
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
  ('homepages/1', 1, 'Ann Lee'),
  ('homepages/1', 2, 'A. Lee');
CREATE TABLE `persons` (
  `id` varchar(500) DEFAULT NULL,
  `name` longtext DEFAULT NULL,
  `subtype` longtext DEFAULT NULL,
  `_row_number` bigint(20) unsigned NOT NULL INVISIBLE AUTO_INCREMENT,
  PRIMARY KEY (`_row_number`),
  UNIQUE KEY `id` (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_nopad_bin ROW_FORMAT=DYNAMIC;
INSERT INTO `persons` (`id`, `name`, `subtype`) VALUES
  ('homepages/1', 'Ann Lee', NULL);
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
  KEY `_likeness` (`_likeness`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_nopad_bin ROW_FORMAT=DYNAMIC;
INSERT INTO `publications` (`id`, `source`, `type`, `subtype`, `title`, `year`, `venue`, `venue_key`, `volume`, `number`, `pages`, `doi`, `url`, `abstract`, `modified`, `duplicate_of`, `_likeness`) VALUES
  ('conf/a', 'dblp', 'article', NULL, 'Über Graphs.', 2020, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 625780860),
  ('pmid:1', 'pubmed', 'article', NULL, 'Second version', 2020, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, -1873281129);
CREATE TABLE `rejects` (
  `input` longtext DEFAULT NULL,
  `offset` bigint(20) DEFAULT NULL,
  `reason` longtext DEFAULT NULL,
  `text` longtext DEFAULT NULL,
  `_row_number` bigint(20) unsigned NOT NULL INVISIBLE AUTO_INCREMENT,
  PRIMARY KEY (`_row_number`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_nopad_bin ROW_FORMAT=DYNAMIC;
INSERT INTO `rejects` (`input`, `offset`, `reason`, `text`) VALUES
  ('dblp.xml', 7, 'bad', '<');
CREATE ALGORITHM=MERGE SQL SECURITY INVOKER VIEW `credits` AS select `a`.`publication_id` AS `publication_id`,`a`.`position` AS `position`,coalesce(`listed`.`author`,`a`.`name`) AS `author`,`listed`.`person_id` AS `person_id` from ((`authorships` `a` join `publications` `p` on(`p`.`id` = `a`.`publication_id`)) left join (select `n`.`name` AS `name`,`n`.`person_id` AS `person_id`,`person`.`name` AS `author` from ((`person_names` `n` join `persons` `person` on(`person`.`id` = `n`.`person_id`)) left join `person_names` `other` on(`other`.`name` = `n`.`name` and (`other`.`person_id` <> `n`.`person_id` or `other`.`position` < `n`.`position`))) where `other`.`name` is null) `listed` on(`listed`.`name` = case when `p`.`source` = 'dblp' then `a`.`name` end)) where `a`.`role` = 'author' and `p`.`duplicate_of` is null;
CREATE ALGORITHM=MERGE SQL SECURITY INVOKER VIEW `documents` AS select `p`.`type` AS `doc_type`,(select group_concat(`a`.`name` order by `a`.`position` ASC separator '|') from `authorships` `a` where `a`.`publication_id` = `p`.`id` and `a`.`role` = 'author' limit 1) AS `doc_authors`,`p`.`title` AS `doc_title`,`p`.`year` AS `doc_year` from `publications` `p` where `p`.`duplicate_of` is null;
