-- When the consumer stored a sending, which may be long after it occurred. The later pages of a list leave out what was
-- stored after its first page.
--
-- The default is changed in a second step, because one that differs from row to row would rewrite the table.
ALTER TABLE crm.selection_attachments ADD stored_at timestamptz NOT NULL DEFAULT '-infinity';
ALTER TABLE crm.selection_attachments ALTER stored_at SET DEFAULT clock_timestamp();
