// Devices, which bubblewrap's read-only mounts do not protect.
import { existsSync } from "node:fs";
import type { MountTable } from "./mount-table.ts";

/** What bubblewrap binds into the sandbox's /dev. A hidden file is /dev/null too. */
const DEVICES = /^\/dev\/(?:null|zero|full|random|urandom|tty|console)$/;

const systemProgram = (name: string): string => [`/usr/bin/${name}`, `/bin/${name}`].find(existsSync) ?? name;

/**
 * Root owns the machine's devices, so a mode or an owner that it gave one would last. Bubblewrap cannot make a device
 * read-only and leave it usable, but it keeps that flag from the mounts that it starts with. So for root this gives a
 * program to run it under, which sets the flag in a mount namespace of its own.
 */
export function deviceGuard(table: MountTable): string[] {
  if (process.getuid?.() !== 0) return [];
  const points = new Set(["/dev", ...[...table.keys()].filter((point) => DEVICES.test(point))]);
  const mounts = [...points].map((point) => `${systemProgram("mount")} -n --rbind -o ro ${point} ${point} && `);
  const script = `${mounts.join("")}exec "$@"`;
  return [systemProgram("unshare"), "--mount", "--propagation", "private", "/bin/sh", "-c", script, "sh"];
}
