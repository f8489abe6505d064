import { afterAwake, awakeTime, type Clock } from "../../core/clock.ts";
import type { Semaphore } from "../../core/semaphore.ts";

/** A turn's concurrency slots and its deadline. While it waits on somebody else it holds no slot, and its time stands still. */
export class TurnPermit {
  #waits = 0;
  #leave: (() => void) | undefined;
  #arriving = Promise.resolve();

  constructor(
    private slots: Semaphore[],
    private readonly clock: Clock,
    private timeLeft: number,
    private readonly signal: AbortSignal,
    private readonly onDeadline: () => void,
  ) {}

  get isHeld(): boolean {
    return this.#leave !== undefined;
  }

  /** Calls may overlap, since a coding agent can have several tool calls out at once. */
  acquire(): Promise<void> {
    this.#arriving = this.#arriving.then(() => this.#takeSlots());
    return this.#arriving;
  }

  release(): void {
    this.#leave?.();
    this.#leave = undefined;
  }

  async whileWaiting<T>(wait: () => Promise<T>): Promise<T> {
    this.#waits++;
    this.release();
    try {
      return await wait();
    } finally {
      this.#waits--;
      await this.acquire();
    }
  }

  /** Holds one more slot for a while. The scarcer one is always taken first, so that its queue blocks nobody else. */
  async withExtraSlot<T>(scarce: Semaphore, work: () => Promise<T>): Promise<T> {
    const usual = this.slots;
    this.release();
    this.slots = [scarce, ...usual];
    try {
      await this.acquire();
      return await work();
    } finally {
      this.release();
      this.slots = usual;
      await this.acquire();
    }
  }

  async #takeSlots(): Promise<void> {
    if (this.#waits > 0 || this.#leave) return;
    const releases: (() => void)[] = [];
    try {
      for (const slots of this.slots) releases.push(await slots.acquire(this.signal));
    } catch (error) {
      for (const release of releases) release();
      throw error;
    }
    const since = awakeTime(this.clock);
    const cancel = afterAwake(this.clock, this.timeLeft, this.onDeadline);
    this.#leave = () => {
      cancel();
      this.timeLeft -= awakeTime(this.clock) - since;
      for (const release of releases) release();
    };
    if (this.#waits > 0 || this.signal.aborted) this.release();
  }
}
