// The floor: bare node:http, and one durable multi-row INSERT for each request. It checks and signs
// nothing.
import { createServer } from "node:http";
import pg from "pg";

const pool = new pg.Pool({ connectionString: process.env.DATABASE_URL, max: 10 });
await pool.query(
  "CREATE TABLE record (id bigserial PRIMARY KEY, decision_id text NOT NULL UNIQUE, body text NOT NULL)",
);

const server = createServer((request, response) => {
  const chunks = [];
  request.on("data", (chunk) => chunks.push(chunk));
  request.on("end", async () => {
    const records = JSON.parse(Buffer.concat(chunks).toString());
    const rows = records.map((_, position) => `($${2 * position + 1}, $${2 * position + 2})`);
    await pool.query(
      `INSERT INTO record (decision_id, body) VALUES ${rows.join(", ")}`,
      records.flatMap((record) => [record.decision_id, JSON.stringify(record)]),
    );
    response.setHeader("Content-Type", "application/json").end(`{"stored":${records.length}}`);
  });
});
server.listen(0, "127.0.0.1", () => console.log(`http://127.0.0.1:${server.address().port} `));
