/** `retryable` resumes when its key is used again; `completed` and `failed` are replayed. */
export type State = "running" | "retryable" | "failed" | "completed" | "undoing" | "undone";

/** What never changes about an operation. */
export interface Header {
  /** Random, so that step keys differ between stores and after a key is pruned. */
  uid: string;
  command: readonly string[];
  /** Without secrets. */
  input: Record<string, unknown>;
  /** The inputs from which a secret was removed for good. */
  redacted?: readonly string[];
  /** The digest of everything that must be the same for the key to mean this operation. */
  identity: string;
  /** The working folder, if the steps may depend on it. */
  folder: string | undefined;
  resources: readonly string[];
}

export interface Operation {
  /** Orders the operations of a store, and is never used twice. */
  serial: number;
  id: string;
  state: State;
  /** The last run that took it. While that run is alive, no other may. */
  holder: string;
  header: Header;
  startedAt: number;
  updatedAt: number;
}

/** The last holder of each resource, as it was seen. Taking the resources fails if any has changed hands since. */
export type Sighting = ReadonlyMap<string, string | undefined>;

/**
 * One run's view of one tool's operations. Reading changes nothing on disk. A run holds what it has taken until it
 * closes the store or dies, so letting go needs no write. A journal is a list of pages, each written whole or not at all.
 */
export interface Store {
  /** Aborts when this run can no longer be sure that it holds what it took. */
  readonly lost: AbortSignal;
  find(id: string): Promise<Operation | undefined>;
  /** Newest first, below the serial `before`. */
  list(before: number, limit: number): Promise<Operation[]>;
  /** Those in the state `running`, dead or alive, oldest first. */
  running(): Promise<Operation[]>;
  pages(operation: Operation): Promise<string[]>;
  sight(resources: readonly string[]): Promise<Sighting>;
  isAlive(holder: string): Promise<boolean>;
  /** Throws what a first write would, as far as looking can tell. */
  assertUsable(): Promise<void>;
  /** Durably records an operation and takes it with its resources. Gives undefined if another run came first. */
  begin(
    id: string | undefined,
    header: Header,
    seen: Sighting,
    pages: Iterable<string>,
  ): Promise<Operation | undefined>;
  /** As `begin`, for an operation that has not changed since it was read. */
  takeOver(operation: Operation, state: State, seen: Sighting, pages: Iterable<string>): Promise<boolean>;
  /** Adds to the journal of the operation taken. Every page outlives the process; a durable one, and those before it, the machine. */
  append(page: string, durable: boolean): Promise<void> | void;
  /** Durably adds the last page of this run and sets the state. */
  finish(page: string, state: State): Promise<void>;
  /** Forgets the operations that have not changed hands since they were read, and gives their serials. */
  remove(operations: readonly Pick<Operation, "serial" | "holder">[]): Promise<number[]>;
  close(): Promise<void>;
}
