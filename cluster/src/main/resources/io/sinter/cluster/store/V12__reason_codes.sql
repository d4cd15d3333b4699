-- Why a run ended as it did, as a ReasonCode. It is null exactly where the sentence is.
ALTER TABLE runs ADD COLUMN code TEXT;

-- Earlier releases stored only the sentence, and decided by its first words.
UPDATE runs SET code = CASE
    WHEN substr(reason, 1, 15) = 'It is put off. ' THEN 'deferred'
    WHEN substr(reason, 1, 32) = 'The catalog does not let Sinter ' THEN 'catalog-refused'
    WHEN status = 'cancelled' THEN 'cancelled'
    WHEN status = 'success' THEN 'files-refused'
    WHEN reason LIKE 'It was interrupted %' OR reason LIKE 'The % that ran it was stopped.' THEN 'interrupted'
    WHEN status = 'failed' AND type IN ('lite', 'medium', 'full') THEN 'error'
    WHEN status = 'failed' THEN 'other'
    WHEN reason LIKE 'Maintenance of % is paused since %' THEN 'paused'
    WHEN reason LIKE 'The table is not enabled.%' OR reason LIKE 'The job is off.%' THEN 'disabled'
    WHEN reason = 'The table no longer exists.' OR reason LIKE '% have the same UUID %' THEN 'table-unavailable'
    WHEN reason LIKE 'No partition gains %' OR reason LIKE 'Merging would save %' THEN 'below-min-files'
    WHEN reason LIKE 'Each partition that needs work %' THEN 'below-min-age'
    WHEN reason LIKE 'Nothing is gained with so few files %' THEN 'input-limit'
    WHEN reason LIKE 'A group was dropped %' OR reason LIKE 'Writers kept %' OR reason LIKE 'The table changed, %' THEN 'conflict'
    WHEN reason LIKE 'No %' OR reason LIKE 'Merging gave no fewer %' OR reason LIKE '%, and none is worth merging.'
      OR reason IN ('The table has no files.', 'Every partition is sorted already.') THEN 'no-work'
    ELSE 'other'
  END
WHERE reason IS NOT NULL;
