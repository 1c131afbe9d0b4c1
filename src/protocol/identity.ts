/** Where agents' hosts tell the programs that they start which chat or thread is calling. */
const HOST_VARIABLES = {
  claude: 'CLAUDE_CODE_SESSION_ID',
  codex: 'CODEX_THREAD_ID',
  cursor: 'CURSOR_CONVERSATION_ID',
};

/** The session of the chat that started this process, if its host says which that is. */
export function sessionOfHost(env: Record<string, string | undefined>): string | undefined {
  const hosts = Object.entries(HOST_VARIABLES).filter(([, variable]) => env[variable]);
  // One host started by another sets its id beside the inherited one, and nothing tells which is the inner.
  return hosts[0] && sessionFor(hosts[0][0], hosts.map(([, variable]) => env[variable]).join('/'));
}

/** The session of the chat that an MCP request comes from, if its `_meta` says which that is. */
export function sessionOfRequest(meta: Record<string, unknown> = {}): string | undefined {
  // Codex's `session_id` is shared with its sub-agents; the thread's is not.
  const turn = meta['x-codex-turn-metadata'] as { thread_id?: unknown } | null | undefined;
  const ids = [
    ['codex', meta.threadId ?? turn?.thread_id],
    ['vscode', meta['vscode.conversationId']],
  ] as const;
  const [host, id] = ids.find(([, id]) => typeof id === 'string' && id) ?? [];
  return host && sessionFor(host, String(id));
}

/** A short name for an id of any shape. The hash is FNV-1a, since loading node:crypto would slow every CLI call. */
export function sessionFor(host: string, id: string): string {
  let hash = 0xcbf29ce484222325n;
  for (const character of id) {
    hash = BigInt.asUintN(64, (hash ^ BigInt(character.codePointAt(0) ?? 0)) * 0x100000001b3n);
  }
  return `${host}-${hash.toString(36).slice(-10)}`;
}

/** For a caller who has no identity. A name is no secret: any caller may name any session. */
export function newSessionName(frontEnd: string): string {
  return `${frontEnd}-${randomWord()}`;
}

/** Short, since models read and repeat it. It need only be unique within one session's journal. */
export function newRequestId(): string {
  return `r${randomWord()}`;
}

function randomWord(): string {
  return Math.floor(Math.random() * 36 ** 10).toString(36);
}
