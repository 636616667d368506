// What the engine asks of a store. `tool({ store })` takes any implementation, and `storeBehaviour` tests one.

/** `retryable` resumes when its key is used again; `completed` and `failed` are replayed. */
export type OperationState = "running" | "retryable" | "failed" | "completed" | "undoing" | "undone";

/** What never changes about an operation. To a store it is JSON to keep. */
export interface OperationHeader {
  /** Random, so that step keys differ between stores and after a key is pruned. */
  uid: string;
  command: readonly string[];
  /** Without secrets. */
  input: Record<string, unknown>;
  /** The inputs from which a secret was removed for good. */
  redacted?: readonly string[];
  /** The digest of everything that must be the same for the key to mean this operation. */
  identity: string;
  /** A secret went into `identity`, so it was digested once more, slowly. */
  slowIdentity?: boolean;
  /** The salt of the slow digest and of the tags of secrets. Format 1 salted its tags with `identity`. */
  salt?: string;
  /** The working folder, if the steps may depend on it. */
  folder: string | undefined;
  /** Where a middleware said that the operation acts. */
  target?: string | undefined;
  /** The rest of each input that `input` leaves out because it holds a secret, such as the host beside a password. */
  besideSecrets?: Record<string, unknown> | undefined;
  /** What the command's `lock` named. */
  resources: readonly string[];
  /** The user and machine that ran it, which decides who may prune it. Format 1 did not record this. */
  owner?: string;
}

export interface Operation {
  /** Orders the operations of a store, and is never used twice. */
  serial: number;
  id: string;
  state: OperationState;
  /** The last run that took it. While that run is alive, no other may. */
  holder: string;
  header: OperationHeader;
  startedAt: number;
  updatedAt: number;
}

/** Names and absolute paths. Any number of runs may read one, but a run that changes it is alone with it. */
export interface Locks {
  changes: readonly string[];
  reads: readonly string[];
}

/** The locks that one run took. All the tools of a store share their claims. */
export interface Claim {
  /** Counts up from 1. */
  turn: number;
  holder: string;
  locks: Locks;
}

/** A request for locks, which the store grants unless a claim that is newer than the turn `after` clashes with it. */
export interface Bid {
  locks: Locks;
  after: number;
  clashes(claim: Claim): boolean;
  /** Holders that were found dead, whose claims the store should end. */
  dead: readonly string[];
}

/** How long a store must remember a claim that has ended, for the runs that were planning meanwhile. */
export const CLAIM_MEMORY_MS: number = 24 * 60 * 60 * 1000;

/** Gives the function that clears each page of an operation, or nothing if its pages hold no secret. */
export type Clearer = (operation: Operation) => Promise<((page: string) => string) | undefined>;

/**
 * One run's view of one tool's operations. Reading changes nothing. A run takes at most one operation, and holds it
 * until it closes the store or dies. A journal is a list of pages, each written whole or not at all.
 */
export interface Store {
  /** Aborts when this run can no longer be sure that it holds what it took. */
  readonly lost: AbortSignal;
  /** Several machines use it. */
  readonly shared: boolean;
  find(id: string): Promise<Operation | undefined>;
  /** Newest first, below the serial `before`. */
  list(before: number, limit: number): Promise<Operation[]>;
  /** Those in the states `running` and `retryable`, oldest first. */
  unfinished(): Promise<Operation[]>;
  pages(operation: Operation): AsyncIterable<string>;
  /** The latest turn, with the claims that have not ended and those that are newer than the turn `after`. */
  claims(after: number): Promise<{ latest: number; claims: Claim[] }>;
  isAlive(holder: string): Promise<boolean>;
  /** Throws the error that a first write would meet, if that can be found without writing. */
  assertUsable(): Promise<void>;
  /**
   * Durably records an operation and takes it with its locks. Without an id, it gets one such as `op-1` that was never
   * used. Gives undefined, and changes nothing, if the id is taken or the bid fails.
   */
  begin(
    id: string | undefined,
    header: OperationHeader,
    bid: Bid,
    pages: Iterable<string>,
  ): Promise<Operation | undefined>;
  /** As `begin`, for an operation whose holder and state have not changed since it was read. */
  takeOver(operation: Operation, state: OperationState, bid: Bid, pages: Iterable<string>): Promise<boolean>;
  /**
   * Adds to the journal of the operation taken. Every page survives a crash of the process. A durable page, and all the
   * pages before it, also survive a power cut.
   */
  append(page: string, durable: boolean): Promise<void> | void;
  /** Durably adds pages and sets the state, as one change. With `last`, the run's claim ends too. */
  commit(pages: Iterable<string>, state: OperationState, last: boolean): Promise<void>;
  /** Forgets the operations that have not changed hands since they were read. Gives the serials of all that are gone. */
  remove(operations: readonly Pick<Operation, "serial" | "holder">[]): Promise<number[]>;
  /** Only for a store that has journals of format 1, which kept secret outputs. It clears each of them once. */
  clearOldSecrets?(clearerFor: Clearer): Promise<void>;
  close(): Promise<void>;
}
