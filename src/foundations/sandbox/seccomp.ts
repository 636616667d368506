// A read-only mount does not stop a connection to a Unix socket on it, and no namespace covers the kernel's keyrings or
// a virtual machine's sockets. This filter, in the classic BPF of seccomp(2), closes those ways out.

interface Architecture {
  audit: number;
  socket: number;
  socketpair: number;
  /** add_key, request_key and keyctl. */
  keyrings: number[];
}

const GENERIC = { socket: 198, socketpair: 199, keyrings: [217, 218, 219] };
const ARCHITECTURES: Record<string, Architecture> = {
  x64: { audit: 0xc000003e, socket: 41, socketpair: 53, keyrings: [248, 249, 250] },
  arm64: { audit: 0xc00000b7, ...GENERIC },
  riscv64: { audit: 0xc00000f3, ...GENERIC },
};

/** A ring opens sockets with no system call for the filter to see. */
const IO_URING_SETUP = 425;
/** From here on, x86-64 has the same calls again under other numbers. */
const X32_CALLS = 0x40000000;
/** AF_INET, AF_INET6 and AF_NETLINK, which the network namespace confines. */
const FAMILIES = [2, 10, 16];
const AF_UNIX = 1;
/** SOCK_STREAM and SOCK_SEQPACKET. A pair of datagram sockets could still send to any path. */
const PAIR_TYPES = [1, 5];
const OFFSETS = { call: 0, architecture: 4, firstArgument: 16, secondArgument: 24 };

type Instruction = [code: number, ifTrue: number, ifFalse: number, operand: number];

const load = (offset: number): Instruction => [0x20, 0, 0, offset];
const mask = (bits: number): Instruction => [0x54, 0, 0, bits];
const ALLOW: Instruction = [0x06, 0, 0, 0x7fff0000];
const DENY: Instruction = [0x06, 0, 0, 0x50000 + 13]; // EACCES
const ABSENT: Instruction = [0x06, 0, 0, 0x50000 + 38]; // ENOSYS
const ifEqual = (value: number, ...then: Instruction[]): Instruction[] => [[0x15, 0, then.length, value], ...then];
const unlessEqual = (value: number, then: Instruction): Instruction[] => [[0x15, 1, 0, value], then];
const ifAtLeast = (value: number, then: Instruction): Instruction[] => [[0x35, 0, 1, value], then];
const allowOnly = (values: number[]): Instruction[] => [...values.flatMap((value) => ifEqual(value, ALLOW)), DENY];

/** The filter for this processor, if there is one. */
export function seccompFilter(unixSockets = false): Buffer | undefined {
  const architecture = ARCHITECTURES[process.arch];
  if (!architecture) return undefined;
  const families = unixSockets ? [AF_UNIX, ...FAMILIES] : FAMILIES;
  const program = [
    load(OFFSETS.architecture),
    ...unlessEqual(architecture.audit, ABSENT),
    load(OFFSETS.call),
    ...ifAtLeast(X32_CALLS, ABSENT),
    ...[IO_URING_SETUP, ...architecture.keyrings].flatMap((call) => ifEqual(call, ABSENT)),
    ...ifEqual(architecture.socket, load(OFFSETS.firstArgument), ...allowOnly(families)),
    ...ifEqual(architecture.socketpair, load(OFFSETS.secondArgument), mask(0xf), ...allowOnly(PAIR_TYPES)),
    ALLOW,
  ];
  const bytes = Buffer.alloc(program.length * 8);
  program.forEach(([code, ifTrue, ifFalse, operand], index) => {
    bytes.set([code, 0, ifTrue, ifFalse], index * 8);
    bytes.writeUInt32LE(operand, index * 8 + 4);
  });
  return bytes;
}
