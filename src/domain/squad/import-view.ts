import { z } from "zod";

export const squadImportView = z.object({
  members: z.array(z.string()).describe("Added to the roster."),
  charters: z
    .array(z.object({ name: z.string(), roleTitle: z.string(), content: z.string() }))
    .describe("Of those members. A charter takes effect at once."),
  reservedNames: z.array(z.string()).describe("Added as retired members."),
  decisions: z.number(),
  memories: z.number(),
  proposals: z.number(),
  skills: z.number(),
  unchanged: z.number().describe("Records that the team had already."),
});
