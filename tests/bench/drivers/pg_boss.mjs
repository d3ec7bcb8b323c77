// pg_boss.mjs fill|work URL JSON: pg-boss with the jobs of the module tally.
// A worker says "ready", starts at the first line of stdin, and ends with stdin.
import { createInterface } from "node:readline";
import { PgBoss } from "pg-boss";

const [action, url, given] = process.argv.slice(2);
const { count, style, batchSize, localConcurrency } = JSON.parse(given);
const boss = new PgBoss({ connectionString: url, max: 16, useListenNotify: true });
boss.on("error", (error) => {
  throw error;
});
await boss.start();

const mark = "INSERT INTO marks VALUES ($1)";
const handlers = {
  empty: async () => {},
  // Each job's row commits with its own completion. Fetching stays in batches, which `transactional` would not allow.
  each: async (jobs) => {
    for (const job of jobs) {
      await boss.getDb().withTransaction(async (db) => {
        await db.executeSql(mark, [job.data.number]);
        await boss.complete("tally", job.id, null, { db });
      });
    }
  },
  // One transaction for a whole batch, so one job's failure undoes the others.
  together: async (jobs, db) => {
    for (const job of jobs) await db.executeSql(mark, [job.data.number]);
  },
};

if (action === "fill") {
  await boss.createQueue("tally", { notify: true });
  await boss.getDb().executeSql("CREATE TABLE marks (number BIGINT NOT NULL)");
  await boss.insert("tally", Array.from({ length: count }, (_, number) => ({ data: { number, pauseMs: 0 } })));
} else {
  const options = { batchSize, localConcurrency, burstWhenBatchFull: true, transactional: style === "together" };
  const pace = { pollingIntervalSeconds: 0.5, notifyPollingIntervalSeconds: 0.5 };
  console.log("ready");
  for await (const _ of createInterface({ input: process.stdin }))
    await boss.work("tally", { ...options, ...pace }, handlers[style]);
}
await boss.stop();
