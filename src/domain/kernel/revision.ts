import { sql } from "kysely";
import { Refusal } from "../../core/errors.ts";
import * as field from "../../core/fields.ts";

export const expectedRevision = field.count.optional().describe("Refuse unless it is still at this revision.");

type Revised = { revision: number } & ({ name: string } | { id: string });

export function checkRevision(record: Revised, expected: number | undefined): void {
  const { revision } = record;
  if (expected === undefined || expected === revision) return;
  const name = "name" in record ? record.name : record.id;
  throw new Refusal("conflict", `${name} is at revision ${revision}, not ${expected}. Read it again first.`, {
    revision,
  });
}

/** The value of the column `revision` in an update. */
export const nextRevision = sql<number>`revision + 1`;
