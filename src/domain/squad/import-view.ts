import { z } from "zod";

export const squadImportView = z.object({
  members: z.array(z.string()).describe("Added to the roster."),
  reservedNames: z.array(z.string()).describe("Added as retired members."),
  decisions: z.number(),
  memories: z.number(),
  proposals: z.number(),
  skills: z.number(),
  unchanged: z.number().describe("Records that the team had already."),
});
