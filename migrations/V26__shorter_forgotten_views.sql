-- A view whose viewer is forgotten has NULL in both.
ALTER TABLE popularity.views ALTER viewer_state DROP NOT NULL, ALTER latest_day DROP NOT NULL;
