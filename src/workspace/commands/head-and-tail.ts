/** Holds the two ends of a stream of any length. */
export class HeadAndTail {
  #head = "";
  #tail = "";
  #length = 0;

  constructor(private readonly keep: number) {}

  add(text: string): void {
    const room = Math.floor(this.keep / 2) - this.#head.length;
    this.#length += text.length;
    this.#head += text.slice(0, room);
    this.#tail += text.slice(room);
    // Cutting copies the text, so it waits until there is as much to drop as to keep.
    if (this.#tail.length > this.keep) this.#tail = this.#keptTail();
  }

  toString(): string {
    const tail = this.#keptTail();
    const dropped = this.#length - this.#head.length - tail.length;
    return this.#head + (dropped > 0 ? `\n[… ${dropped} characters left out …]\n` : "") + tail;
  }

  #keptTail(): string {
    return this.#tail.slice(-Math.ceil(this.keep / 2));
  }
}
