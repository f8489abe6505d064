import { defineConfig } from "vitest/config";

const onBothEngines = ["test/domain/**/*.test.ts", "test/runtime/**/*.test.ts"];
const shared = { testTimeout: 120_000, hookTimeout: 60_000, isolate: false };

export default defineConfig({
  test: {
    maxWorkers: 2,
    reporters: ["default", "./test/support/no-skips.ts"],
    projects: [
      {
        test: {
          ...shared,
          name: "sqlite",
          include: [...onBothEngines, "test/{rules,surfaces,workspace,built,coding,web,chaos}/**/*.test.ts"],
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
          exclude: ["test/runtime/{commands,files,models}.test.ts", "test/domain/authority.test.ts"],
          globalSetup: "test/support/postgres-server.ts",
        },
      },
    ],
  },
});
