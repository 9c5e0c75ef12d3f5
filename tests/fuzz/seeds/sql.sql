-- A dump
/*!40101 SET NAMES utf8 */;
CREATE TABLE IF NOT EXISTS `lab`.`gene` (
  `id` int(11) NOT NULL PRIMARY KEY COMMENT 'The gene''s key',
  "symbol" varchar(20) DEFAULT 'a;b', kind enum('x','y'),
  UNIQUE KEY `by_symbol` (`symbol`)
) COMMENT='Genes';
CREATE TABLE [target] (gene_id integer REFERENCES gene (id), score numeric(5, 2),
  CONSTRAINT fk FOREIGN KEY (gene_id) REFERENCES gene(id));
ALTER TABLE ONLY target ADD CONSTRAINT again FOREIGN KEY (score) REFERENCES public.gene(id);
COMMENT ON COLUMN target.score IS $$How sure$$;
INSERT INTO gene VALUES (1, 'a\'b', 'x');
