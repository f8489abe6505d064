import type { z } from "zod";
import * as host from "./access/host-operations.ts";
import * as catalog from "./casting/catalog-operations.ts";
import * as telegram from "./channels/telegram/operations.ts";
import * as contracts from "./contracts/operations.ts";
import * as context from "./knowledge/context/operations.ts";
import * as inbox from "./knowledge/decisions/inbox-operations.ts";
import * as ledger from "./knowledge/decisions/ledger-operations.ts";
import * as legacy from "./knowledge/legacy-operations.ts";
import * as memory from "./knowledge/memory/operations.ts";
import * as recall from "./knowledge/recall/operations.ts";
import * as sessions from "./knowledge/work-sessions/operations.ts";
import * as asks from "./messaging/ask-operations.ts";
import * as attachments from "./messaging/attachment-operations.ts";
import * as posts from "./messaging/post-operations.ts";
import * as peers from "./peers/operations.ts";
import * as schedules from "./schedules/operations.ts";
import * as skills from "./skills/operations.ts";
import * as spend from "./spend/operations.ts";
import * as prices from "./spend/price-operations.ts";
import * as mirror from "./squad/operations.ts";
import * as tasks from "./tasks/board/operations.ts";
import * as outputs from "./tasks/commands/output-operations.ts";
import * as goals from "./tasks/goals/operations.ts";
import * as attempts from "./tasks/graphs/attempt-operations.ts";
import * as graphs from "./tasks/graphs/operations.ts";
import * as rehearsal from "./tasks/graphs/team-doctor-operations.ts";
import * as review from "./tasks/review/operations.ts";
import * as profiles from "./teams/profile-operations.ts";
import * as controls from "./turns/control-operations.ts";
import * as journal from "./turns/journal-operations.ts";
import * as reading from "./turns/long-message-operations.ts";
import * as mail from "./turns/mail-operations.ts";
import * as resets from "./turns/reset-operations.ts";
import * as approvals from "./workflows/approvals/operations.ts";
import * as proposals from "./workflows/contracts/operations.ts";
import * as forges from "./workflows/forges/operations.ts";
import * as goalGiving from "./workflows/goal-operations.ts";
import * as interventions from "./workflows/graphs/operations.ts";
import * as casting from "./workflows/members/cast-operations.ts";
import * as members from "./workflows/members/operations.ts";
import * as squadImport from "./workflows/members/squad-operations.ts";
import * as reports from "./workflows/report-operations.ts";
import * as status from "./workflows/status-operations.ts";
import * as teamFile from "./workflows/team-file/operations.ts";
import * as teams from "./workflows/team-operations.ts";
import * as access from "./workflows/token-operations.ts";
import * as waiting from "./workflows/wait-operations.ts";

const all = {
  ...teams,
  ...members,
  ...profiles,
  ...posts,
  ...attachments,
  ...asks,
  ...mail,
  ...contracts,
  ...proposals,
  ...interventions,
  ...squadImport,
  ...status,
  ...waiting,
  ...controls,
  ...resets,
  ...reading,
  ...journal,
  ...approvals,
  ...spend,
  ...teamFile,
  ...goals,
  ...goalGiving,
  ...forges,
  ...review,
  ...reports,
  ...prices,
  ...access,
  ...context,
  ...mirror,
  ...schedules,
  ...telegram,
  ...peers,
  ...host,
  ...tasks,
  ...graphs,
  ...attempts,
  ...outputs,
  ...rehearsal,
  ...skills,
  ...catalog,
  ...casting,
  ...sessions,
  ...ledger,
  ...inbox,
  ...recall,
  ...memory,
  ...legacy,
};

/** Every operation. An operations module exports nothing else, so a new one is served as soon as it is written. */
export const operations = Object.values(all).sort((a, b) => (a.name < b.name ? -1 : 1));

type Defined = (typeof operations)[number];
export type OperationName = Defined["name"];
export type InputOf<Name extends OperationName> = z.input<Extract<Defined, { name: Name }>["input"]>;
export type OutputOf<Name extends OperationName> = z.output<Extract<Defined, { name: Name }>["output"]>;
