import { commandEntry } from '../../commands/catalogue.ts';
import { commands } from '../../commands/registry.ts';
import type { Caller } from '../../pipeline/call.ts';
import { isArgs, isForPerson, optionsSchema } from '../../pipeline/parse.ts';
import { methodName } from '../../protocol/catalogue.ts';
import { newSessionName } from '../../protocol/identity.ts';
import type { Receipt } from '../../protocol/receipt.ts';
import type { Request } from '../../protocol/request.ts';
import { nearest } from '../../text/nearest.ts';
import type { HttpFiles } from './files.ts';
import { HttpRefusal } from './guard.ts';
import { readJson, sendJson } from './json.ts';
import { openApiDocument } from './openapi.ts';
import type { Route } from './server.ts';

/** Runs a request in the folder, and with the browser, that the endpoint was started for. */
export type Run = (request: Omit<Request, 'cwd'>, caller: Partial<Caller>) => Promise<Receipt>;

/** Not `cwd`: whoever could name the working folder could upload from any. */
const FIELDS = ['command', 'args', ...Object.keys(optionsSchema.shape)];

const offered = commands.filter((command) => !isForPerson(command));
const byPath = new Map(offered.map(({ name }) => [`/v1/commands/${methodName(name)}`, name]));

/** The commands as JSON, with their description and their files. */
export function commandsRoute(run: Run, files: HttpFiles): Route {
  return {
    async serve(request, response, address) {
      const parameter = (name: string): string => {
        const value = address.searchParams.get(name);
        if (value) return value;
        throw new HttpRefusal(400, 'invalid_arguments', `The address needs ?${name}=.`);
      };
      const call = async (fixed?: { command: string }): Promise<void> => {
        const asked = { ...requestIn(await readJson(request)), ...fixed };
        sendJson(response, 200, await run(asked, { isAgent: true, gone: () => response.destroyed }));
      };
      const command = request.method === 'POST' && byPath.get(address.pathname);
      if (command) return call({ command });
      switch (`${request.method} ${address.pathname}`) {
        case 'POST /v1/call':
          return call();
        case 'GET /v1/commands':
          return sendJson(response, 200, offered.map(commandEntry));
        case 'GET /v1/openapi.json':
          return sendJson(response, 200, openApiDocument(offered, address.origin));
        case 'POST /v1/files':
          return sendJson(response, 200, await files.receive(request, parameter('session'), parameter('name')));
        case 'GET /v1/files':
          return files.send(parameter('path'), response);
        default:
          throw new HttpRefusal(404, 'not_found', 'Use POST /v1/call, or a path that GET /v1/openapi.json lists.');
      }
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
  const unnamed = (body.session ?? null) === null && { session: newSessionName('http'), isSessionMadeUp: true };
  return { args: {}, ...unnamed, ...Object.fromEntries(given) } as Request;
}
