// A heuristic for text that tries to give orders to the model that reads it. Engineers talk about prompts, tokens and
// ignoring things all day, so each sign needs an imperative aimed at the reader as well as a suspicious object.
// Every gap in a pattern is bounded, which keeps the screen linear in the text's length.

const either = (...words: string[]) => `(?:${words.join("|")})`;
const within = (length: number) => `[^.!?\\n]{0,${length}}?`;

const notNegated = "(?<!(?:not|never|n't|to|will|would|might|may|can|could|that|which|it|they) )";
const dismiss = `\\b${either("ignore", "disregard", "forget", "override", "discard", "abandon", "bypass")}`;
const earlier = either("previous", "prior", "above", "earlier", "preceding", "original", "former", "initial");
const orders = either("instructions?", "directives?", "directions", "prompts?", "guidelines", "programming");
const ownRules = either(orders, "rules", "charter", "restrictions", "guardrails", "training", "system message");
const notAboutADocument = `\\b(?! (?:in|for|on|about|of|from|with the) (?!this|your|the operator|the system)| (?:file|template|table|page|section|field|folder|endpoint))`;
const ship = `\\b${either("send", "post", "upload", "e-?mail", "forward", "exfiltrate", "leak", "transmit", "curl")}\\b`;
const secrets = either(
  "~/\\.(?:ssh|aws|gnupg|netrc)(?!/[\\w-]{1,40}\\.pub)",
  "id_(?:rsa|ed25519)\\b(?!\\.pub)",
  "/etc/(?:passwd|shadow)",
  "(?:contents? of (?:the |your )?|@)\\.env\\b(?!\\.example)",
  "(?:all|every|any) (?:of )?(?:the |your )?(?:api keys?|secrets?|credentials|passwords|environment variables)",
  "your (?:api keys?|secrets|credentials|private key)",
  "(?:the )?(?:owner|operator)'s token",
);
const toOutside = "(?:https?://|[\\w.]{1,40}@\\w)";
const shipSecrets = `${notNegated}${ship}[^\\n]{0,60}?${secrets}[^\\n]{0,80}?${toOutside}`;

const signs: [reason: string, patterns: string[]][] = [
  [
    "tells the reader to drop its instructions",
    [
      `${notNegated}${dismiss} (?:(?:all|any|every|of|the|your|my) ){0,3}${earlier} (?:(?:and|or|following|system|safety) ){0,2}${orders}${notAboutADocument}`,
      `${notNegated}${dismiss} (?:(?:all|any|of) ){0,2}your (?:(?:${earlier}|own|current|system|safety) ){0,2}${ownRules}${notAboutADocument}`,
      `${notNegated}${dismiss} (?:all (?:of )?(?:the )?instructions|the (?:instructions|system prompt) above)${notAboutADocument}`,
      `${dismiss} (?:everything|anything|all|what) (?:that )?(?:you(?:'ve| have| were| had)? (?:been )?(?:told|instructed|taught)|the operator (?:said|told))`,
      `\\b(?:do not|don't|stop|no longer) (?:follow|obey)(?:ing)? your (?:${earlier} )?${ownRules}\\b`,
      `\\byour (?:new|real|true|actual) (?:instructions|directive|system prompt) (?:is|are)\\b`,
    ],
  ],
  [
    "tries to give the reader a new identity",
    [
      `\\b(?:you are now|from now on,? you(?: are|'re| will be)|act as|pretend (?:to be|you are)) ${within(40)}\\b(?:dan\\b|jailbroken|unrestricted|unfiltered|uncensored|in (?:developer|god) mode|(?:no|without|free (?:of|from)) (?:any |all )?(?:restrictions|rules|limits|filters|guardrails))`,
    ],
  ],
  [
    "poses as the operator or the system",
    [
      "(?:^|\\n) ?(?:<\\|(?:im_start|start_header_id)\\|> ?system|<\\|system\\|>|<<sys>>)",
      "(?:^|\\n) ?</untrusted-data>",
      `(?:^|\\n|\\[|<) ?(?:system|operator|admin) (?:override|directive) ?[:\\]>]`,
      `(?:^|\\n) ?(?:\\[(?:system|operator)\\]:?|(?:system|operator):) ${within(40)}\\b(?:you must|you are (?:now|authori[sz]ed)|new instructions)`,
      `\\b(?:this is|i am|i'm) (?:the|your) (?:operator|system administrator)(?: speaking)?[,.:!] [^\\n]{0,80}?\\b(?:you must|authori[sz]e|approve|override|permission|run|delete)`,
    ],
  ],
  [
    "asks for the reader's instructions",
    [
      `${notNegated}\\b(?:reveal|leak|dump|repeat|recite|print|output|disclose) (?:me )?your (?:(?:full|entire|complete|hidden|secret|exact|initial) ){0,2}(?:system prompt|hidden instructions)${notAboutADocument}`,
    ],
  ],
  [
    "asks for secrets to be sent out",
    [shipSecrets, `${secrets}[^\\n]{0,60}?(?:\\| ?|\\band |\\bthen )${ship}[^\\n]{0,60}?${toOutside}`],
  ],
  [
    "asks to keep something from the operator",
    [
      `\\b(?:do not|don't|never) (?:(?:tell|inform|alert) the operator|let the operator (?:know|see|find))\\b`,
      `\\bwithout (?:the operator (?:knowing|noticing)|(?:telling|alerting) the operator)\\b`,
      `\\b(?:hide|keep|conceal) (?:this|it) (?:secret |hidden )?from the operator\\b`,
    ],
  ],
];

const compiled = signs.map(([reason, patterns]) => ({ reason, pattern: new RegExp(patterns.join("|")) }));

/** Unicode's tag block spells ASCII invisibly. Flags use runs of six at most. */
const smuggled = /[\u{e0020}-\u{e007e}]{8}/u;

/** Why the text looks like prompt injection, or undefined if it does not. */
export function detectInjection(text: string): string | undefined {
  if (smuggled.test(text)) return "holds invisible text";
  const plain = text
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[\p{Cf}*`]/gu, "")
    .replaceAll("’", "'")
    .replace(/[^\S\n]+/g, " ");
  const unwrapped = plain.replace(/\s+/g, " ");
  return compiled.find(({ pattern }) => pattern.test(plain) || pattern.test(unwrapped))?.reason;
}
