// Which changes a reviewer must see whole, and which may be folded into a count.

const BULK = /^(?:.*?\/)??(?:node_modules|\.git|__pycache__|\.venv|venv|\.tox|\.next|\.gradle|\.cache)\//;

/** Files that git, a shell or an interpreter acts on unasked, wherever they are. */
const RUN_ANYWHERE = [
  /(?:^|\/)\.git$/,
  /(?:^|\/)[^/]*\.git\/(?:.*\/)?(?:hooks(?:\/(?!.*\.sample$).*)?|config|config\.worktree|commondir|info\/attributes)$/,
  /(?:^|\/)(?:sitecustomize\.py|usercustomize\.py|site-packages\/[^/]+\.pth)$/,
];

/** Those that run only when they are the project's own, and not a dependency's. */
const RUN_IN_PROJECT = [
  /(?:^|\/)\.(?:gitconfig|gitattributes|gitmodules|envrc|profile|bashrc|bash_profile|bash_login|zshrc|zshenv|zprofile)$/,
  /(?:^|\/)(?:package\.json|\.npmrc|\.yarnrc(?:\.yml)?|\.pnpmfile\.cjs|\.mcp\.json|\.?mise\.toml|\.?lefthook\.ya?ml)$/,
  /(?:^|\/)(?:\.gitlab-ci\.yml|\.pre-commit-config\.yaml|Jenkinsfile|\.cargo\/config(?:\.toml)?|\.hg\/hgrc)$/,
  /(?:^|\/)\.(?:husky|githooks|github\/workflows|circleci|vscode|devcontainer|claude|cursor|codex|gemini|ssh)(?:\/|$)/,
  /(?:^|\/)\.config\/(?:autostart|systemd|fish|git)\//,
];

/** The folder of dependencies or generated files that a path is in, with its slash. */
export const bulkFolderOf = (path: string): string | undefined => BULK.exec(path)?.[0];

export function runsLater(path: string): boolean {
  const matches = (pattern: RegExp): boolean => pattern.test(path);
  return RUN_ANYWHERE.some(matches) || (bulkFolderOf(path) === undefined && RUN_IN_PROJECT.some(matches));
}
