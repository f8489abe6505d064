import { stemmer } from "stemmer";
import { storable } from "../../../core/text.ts";

// How text becomes search terms. The index holds the result, so a change here needs a migration that rebuilds it.

const STOP_WORDS = new Set(
  `a about after again all also am an and any are as at be because been before being both but by can could did do does
  doing during each for from had has have having he her here hers him his how i if in into is it its just me more most
  my of on or other our ours out over she should so some such than that the their theirs them then there these they
  this those through to too up us very was we were what when where which while who whom whose why will with would you
  your yours 的 了 是 在 和 吗 呢 我 你 这 那 们 什 么`.split(/\s+/),
);

/** Forms that a stemmer cannot trace. A question says "did we choose" where the answer says "chose". */
const IRREGULAR = new Map(
  `begin began begun, break broke broken, bring brought, build built, buy bought, catch caught, child children,
  choose chose chosen, come came, draw drew drawn, drive drove driven, eat ate eaten, fall fell fallen, feel felt,
  find found, fly flew flown, forget forgot forgotten, freeze froze frozen, get got gotten, give gave given,
  go went gone goes, grow grew grown, hear heard, hide hid hidden, hold held, index indices, keep kept, know knew known,
  lose lost, make made, mean meant, meet met, pay paid, person people, run ran, say said, see saw seen, sell sold,
  send sent, speak spoke spoken, spend spent, take took taken, teach taught, tell told, think thought,
  throw threw thrown, understand understood, win won, write wrote written`
    .split(/,\s*/)
    .map((forms) => forms.split(" "))
    .flatMap(([base = "", ...forms]) => forms.map((form) => [form, base] as const)),
);

const LONGEST_TERM = 64;
const PLAIN_LETTERS: Record<string, string> = { ß: "ss", æ: "ae", œ: "oe", ø: "o", ł: "l", đ: "d", ı: "i" };

const UNSPACED = "\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}ー\\p{sc=Hangul}\\p{sc=Thai}";
const TOKEN = new RegExp(`([${UNSPACED}]+)|(?:(?![${UNSPACED}])[\\p{L}\\p{M}\\p{N}_])+(?:\\+\\+|#)?`, "gu");
const JOINT = /_+|(?<=[\p{Ll}\p{N}])(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll}{2})/u;

/** In other scripts a mark is part of the letter, and stays. */
const withoutAccents = (text: string) =>
  text
    .normalize("NFKD")
    .replace(/([\p{sc=Latin}\p{sc=Greek}\p{sc=Cyrillic}])\p{M}+/gu, "$1")
    .normalize("NFC");

function stem(word: string): string[] {
  const plain = word.toLowerCase().replace(/[ßæœøłđı]/g, (letter) => PLAIN_LETTERS[letter] ?? letter);
  if (!plain || STOP_WORDS.has(plain)) return [];
  return [stemmer(IRREGULAR.get(plain) ?? storable(plain.slice(0, LONGEST_TERM)))];
}

/** An identifier is found whole, in any spelling, and by its parts. */
function termsOfWord(word: string): string[] {
  const parts = word.split(JOINT);
  return (parts.length > 1 ? [parts.join(""), ...parts] : parts).flatMap(stem);
}

/** With no spaces to go by, each pair of characters is a term, and so is each ideograph. */
function termsOfRun(run: string): string[] {
  const characters = [...run];
  const pairs = characters.slice(1).map((character, index) => characters[index] + character);
  const singles = characters.filter((character) => pairs.length === 0 || /\p{sc=Han}/u.test(character));
  return [...pairs, ...singles.filter((character) => !STOP_WORDS.has(character))];
}

export function termsOf(text: string): string[] {
  const plain = withoutAccents(text).replace(/(?<=\p{L})['’](s|t|d|m|re|ve|ll)\b/giu, "");
  return [...plain.matchAll(TOKEN)].flatMap(([word, run]) => (run ? termsOfRun(run) : termsOfWord(word)));
}
