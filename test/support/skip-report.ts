import { missingPrograms } from "./programs.ts";

/** Ends a run by saying what it skipped, and how to get it. In CI every program is installed, so a skip there is a failure. */
export default class SkipReport {
  onTestRunEnd(modules) {
    const count = (state) => modules.flatMap((module) => [...module.children.allTests(state)]).length;
    console.log(`${count("passed")} passed, ${count("failed")} failed, ${count("skipped")} skipped`);
    if (count("skipped") === 0) return;

    const hasPgvector = modules.every(({ project }) => project.getProvidedContext().pgvector !== "missing");
    const missing = missingPrograms({ hasPgvector });
    if (missing.length > 0) console.log("\nThese tests need something that this machine lacks:");
    for (const { tests, cure } of missing) console.log(`  ${tests.padEnd(38)} ${cure}`);
    if (process.env.CI) {
      console.error("A skipped test fails the run in CI.");
      process.exitCode = 1;
    }
  }
}
