-- Each share that is not withdrawn gets the code that its link has had so far.
UPDATE selections.shares SET public_code = left(encode(sha256(uuid_send(code_seed) || uuid_send(id)), 'hex'), 32)
WHERE public_code IS NULL AND code_seed IS NOT NULL;

ALTER TABLE selections.shares
    DROP code_seed,
    ADD CONSTRAINT chk_shares_link CHECK (public_code IS NOT NULL OR link_withdrawn_at IS NOT NULL);
