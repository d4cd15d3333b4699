-- Why a run ended as it did, as a ReasonCode. It is null exactly where the sentence is.
ALTER TABLE runs ADD COLUMN code TEXT;

-- Earlier releases stored only the sentence, and decided by its first words.
UPDATE runs SET code = CASE
    WHEN substr(reason, 1, 15) = 'It is put off. ' THEN 'deferred'
    WHEN substr(reason, 1, 32) = 'The catalog does not let Sinter ' THEN 'catalog-refused'
    WHEN status = 'cancelled' THEN 'cancelled'
    WHEN status = 'success' THEN 'files-refused'
    ELSE 'other'
  END
WHERE reason IS NOT NULL;
