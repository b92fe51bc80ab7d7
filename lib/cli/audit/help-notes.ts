// The finer points that each command's --help adds. The manual keeps to the main path.

export const VERIFY_NOTES = `
If the log's key has changed, give --key once for each key. Across a gap
between periods, --after names a consistency proof, which a member of the portal
can fetch for you. A receipt proves only that its one entry is in the log.

The PDF shortens long lists, and the CSV files have every row. Import their ids
as text, and do not save over them, or the folder will no longer verify.`;

export const WITNESS_NOTES = `
It saves a refused checkpoint beside the kept one, and fails at every run until
you remove the state. After a key change, give it both keys for one run.`;

export const LOG_NOTES = `
Each line is a record of GET /api/v1/log/records, whose fields the OpenAPI
document describes. To resume, give --from the last index plus one, and check
that the first prev is the last hash. The portal checks the signatures here; to
check them yourself, use witness or verify.`;
