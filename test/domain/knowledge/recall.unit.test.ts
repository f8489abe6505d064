import fc from "fast-check";
import { expect, test } from "vitest";
import { fuse, hitOf, rank } from "../../../src/domain/knowledge/recall/relevance.ts";
import { termsOf } from "../../../src/domain/knowledge/recall/terms.ts";

const meet = (query, text) => termsOf(query).some((term) => termsOf(text).includes(term));

test.each([
  ["getUserById", "Call getUserById() first"],
  ["get_user_by_id", "getUserById"],
  ["GETUSERBYID", "getUserById"],
  ["user", "getUserById"],
  ["server", "HTTPServer"],
  ["cafe", "Le café"],
  ["résumé", "resume"],
  ["STRASSE", "Straße"],
  ["Lodz", "Łódź"],
  ["deploying", "We deployed it"],
  ["What did we choose?", "We chose Postgres"],
  ["数据库", "我们使用数据库存储订单"],
  ["猫", "私は猫が好きです"],
  ["データベース", "本番のﾃﾞｰﾀﾍﾞｰｽを使う"],
  ["redis", "缓存用Redis实现"],
  ["데이터", "데이터베이스를"],
  ["C++", "Written in C++."],
])("%s finds %s", (query, text) => expect(meet(query, text)).toBe(true));

test.each([
  ["C++", "C#"],
  ["what is the", "what is the plan"],
  ["ガス", "カス"],
  ["Ann's", "Bob's"],
])("%s does not find %s", (query, text) => expect(meet(query, text)).toBe(false));

test("any text gives terms that can be stored, whichever way its accents are spelled", () => {
  fc.assert(
    fc.property(fc.string({ unit: "grapheme", maxLength: 200 }), (text) => {
      expect(termsOf(text.normalize("NFD"))).toEqual(termsOf(text.normalize("NFC")));
      for (const term of termsOf(text)) expect(term).toMatch(/^[^\0\s\p{Surrogate}]{1,70}$/u);
    }),
  );
});

const shelf = { size: 100, length: 1000 };
const postings = (positions) => ({
  hits: positions.map((position) => hitOf(position, 1, 10)),
  frequency: positions.length,
});

test("a rare term outranks a common one, and a neighbour's term breaks a tie", () => {
  expect(rank([postings([10, 20, 30]), postings([5])], shelf)[0]).toBe(5);
  expect(rank([postings([10, 20, 30]), postings([21])], shelf)).toEqual([21, 20, 30, 10]);
});

test("only direct matches are ranked, and one with every term beats any with fewer", () => {
  const positions = fc.uniqueArray(fc.integer({ min: 1, max: 30 }), { maxLength: 15 });
  fc.assert(
    fc.property(fc.array(positions, { minLength: 1, maxLength: 4 }), (lists) => {
      const ranked = rank(lists.map(postings), shelf);
      expect(new Set(ranked)).toEqual(new Set(lists.flat()));
      const full = ranked.filter((position) => lists.every((list) => list.includes(position)));
      expect(ranked.slice(0, full.length)).toEqual(full);
    }),
  );
});

test("fusion keeps what either ranking found, and puts first what both did", () => {
  expect(
    fuse([
      [1, 2, 3],
      [4, 3],
    ]),
  ).toEqual([3, 4, 1, 2]);
});
