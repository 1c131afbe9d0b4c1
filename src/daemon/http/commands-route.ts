import { commandEntry } from '../../commands/catalogue.ts';
import { commands } from '../../commands/registry.ts';
import type { Caller } from '../../pipeline/call.ts';
import { isArgs, isForPerson } from '../../pipeline/parse.ts';
import { newSessionName } from '../../protocol/identity.ts';
import type { Receipt } from '../../protocol/receipt.ts';
import type { Request } from '../../protocol/request.ts';
import { nearest } from '../../text/nearest.ts';
import { HttpRefusal } from './guard.ts';
import { readJson, sendJson } from './json.ts';
import type { Route } from './server.ts';

/** Runs a request in the folder, and with the browser, that the endpoint was started for. */
export type Run = (request: Omit<Request, 'cwd'>, caller: Partial<Caller>) => Promise<Receipt>;

/** Not `cwd`: whoever could name the working folder could upload from any. */
const FIELDS = ['command', 'args', 'session', 'tab', 'timeout', 'budget', 'requestId', 'isolated'];

/** The commands as JSON: `POST /v1/call` and `GET /v1/commands`. */
export function commandsRoute(run: Run): Route {
  return {
    async serve(request, response, { pathname }) {
      const asked = `${request.method} ${pathname}`;
      if (asked === 'GET /v1/commands') {
        return sendJson(response, 200, commands.filter((command) => !isForPerson(command)).map(commandEntry));
      }
      if (asked !== 'POST /v1/call') throw new HttpRefusal(404, 'not_found', 'Use POST /v1/call or GET /v1/commands.');
      const call = requestIn(await readJson(request));
      sendJson(response, 200, await run(call, { isAgent: true, gone: () => response.destroyed }));
    },
  };
}

/** The dispatcher checks the values. Many languages write a field that is not set as null. */
function requestIn(body: unknown): Omit<Request, 'cwd'> {
  if (!isArgs(body)) throw new HttpRefusal(400, 'invalid_arguments', 'The body must be an object with a "command".');
  const unknown = Object.keys(body).find((field) => !FIELDS.includes(field));
  if (unknown !== undefined) {
    const meant = nearest(unknown, FIELDS);
    const message = `There is no field ${JSON.stringify(unknown.slice(0, 60))}.${meant ? ` Did you mean ${meant}?` : ''}`;
    throw new HttpRefusal(400, 'invalid_arguments', message, `use ${FIELDS.join(', ')}`);
  }
  const given = Object.entries(body).filter(([, value]) => value !== null);
  return { args: {}, session: newSessionName('http'), ...Object.fromEntries(given) } as Request;
}
