import { defineConfig } from "vitest/config";

const onBothEngines = ["test/{store,domain,runtime}/**/*.test.ts"];
const shared = { testTimeout: 120_000, hookTimeout: 60_000, isolate: false };

export default defineConfig({
  test: {
    maxWorkers: 2,
    reporters: ["default", "./test/support/skip-report.ts"],
    projects: [
      {
        test: {
          ...shared,
          name: "sqlite",
          include: [
            ...onBothEngines,
            "test/{core,workspace,surfaces,built,web,forges,chaos}/**/*.test.ts",
            "test/*.test.ts",
          ],
          exclude: ["**/node_modules/**"],
          setupFiles: "test/support/seed.ts",
        },
      },
      {
        test: {
          ...shared,
          name: "postgres",
          include: [...onBothEngines, "test/cluster/*.test.ts", "test/built/{crash,backup}.test.ts"],
          setupFiles: "test/support/seed.ts",
          // These are about tools, wire protocols and the table of callers, and ask nothing new of the store.
          exclude: [
            "**/*.unit.test.ts",
            "test/runtime/tools/{commands,files,real-files}.test.ts",
            "test/runtime/models/providers.test.ts",
            "test/runtime/backends/{coding/*,native/requests.test.ts,native/replies.test.ts}",
            "test/domain/authority.test.ts",
          ],
          globalSetup: "test/support/postgres-server.ts",
        },
      },
    ],
  },
});
