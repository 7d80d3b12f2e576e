-- The numbers for the report. Each column is a field of `LedgerChanges`.
SELECT
    count(*) FILTER (WHERE old_object IS NULL AND from_topic) AS added_from_topic,
    count(*) FILTER (WHERE NOT from_topic) AS added_from_file,
    count(old_object) AS corrected,
    (SELECT coalesce(sum(views), 0)::bigint FROM views_without_source) AS only_in_ledger,
    -- Exports often drop fractions of a second, so a smaller difference than one second is ignored.
    (SELECT count(*) FROM staged file_row
     LEFT JOIN ledger_changes new USING (id)
     LEFT JOIN user_activity.property_object_view_ledger old USING (id)
     WHERE NOT file_row.from_topic AND (
        file_row.property_object_id <> coalesce(new.property_object_id, old.property_object_id)
        OR abs(file_row.duration_microseconds - coalesce(new.duration_microseconds, old.duration_microseconds)) >= 1000000
        OR abs(date_part('epoch', file_row.last_activity_at - coalesce(new.last_activity_at, old.last_activity_at))) >= 1
     )) AS conflicts_with_file
FROM ledger_changes
