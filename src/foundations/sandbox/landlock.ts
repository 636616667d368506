// Where there are no overlays to cut off the machine's named pipes, Landlock refuses to open one for writing.
// Neither Node.js nor bubblewrap can ask for it. Perl can, and it is part of every Debian and Ubuntu.
import { existsSync } from "node:fs";

const PERL = "/usr/bin/perl";

/** The calls, the same on every processor, and the rights are those of landlock(7). */
const SCRIPT = `
my ($create_ruleset, $add_rule, $restrict_self, $path_beneath) = (444, 445, 446, 1);
my $rights = 1 << 1 | 1 << 13; # to write a file, and to move one between folders
my @folders = splice @ARGV, 0, shift;
my $ruleset = syscall $create_ruleset, my $handled = pack("Q", $rights), 8, 0;
if ($ruleset >= 0) { # Linux 5.19 or later
  for my $folder (@folders) {
    open my $handle, "<", $folder or die "$folder: $!\\n";
    my $rule = pack "Ql", $rights, fileno $handle;
    syscall($add_rule, $ruleset, $path_beneath, $rule, 0) == 0 or die "Landlock: $!\\n";
  }
  syscall($restrict_self, $ruleset, 0) == 0 or die "Landlock: $!\\n";
}
exec @ARGV;`;

/** A program to run a command under, inside the sandbox, so that it can write only in these folders. */
export function writingOnlyIn(folders: readonly string[]): string[] {
  return existsSync(PERL) ? [PERL, "-e", SCRIPT, `${folders.length}`, ...folders] : [];
}
