/** Takes what anything in the process writes to descriptor 1 or 2. */
export type Receiver = (fd: 1 | 2, chunk: Buffer) => void;

/** Other releases of Sobre read this too, so add to it and never change it. */
interface SharedState {
  /** True while Sobre writes its own output, which is the only output that is not stray. */
  writing: boolean;
  /** A copy has been imported, and has begun to hold output. */
  imported?: boolean;
  /** Stray output that nobody has claimed yet. */
  held: [1 | 2, Buffer][];
  /** Where stray output goes, once `main()` has been called. */
  owner?: Receiver;
  stopCapturing?: (() => void) | undefined;
}

const KEY = Symbol.for("sobre.stdout");
if (!(KEY in globalThis)) Object.defineProperty(globalThis, KEY, { value: { writing: false, held: [] } });

/** A process has one stdout however many copies of Sobre it loads, so they all keep its state in one place. */
export const shared: SharedState = Reflect.get(globalThis, KEY);
