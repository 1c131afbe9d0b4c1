// A program that ends in `main()` with no `await` would have its receipt before it had done its work.
import { type Expression, type Node, parse, type Statement } from 'acorn';

/** The name under which a program's text is given the function that notes such a call. */
export const NOTE_CALL = 'tabyard$started';

/** The program, with each top-level call of one of its own functions passed to `NOTE_CALL`. No line moves. */
export function notingStartedCalls(code: string): string {
  let statements: Statement[];
  try {
    const options = {
      ecmaVersion: 'latest',
      allowAwaitOutsideFunction: true,
      allowReturnOutsideFunction: true,
    } as const;
    statements = parse(code, options).body as Statement[];
  } catch {
    // Compiling it tells what is wrong, in Node's own words.
    return code;
  }
  const own = new Set(statements.flatMap(declaredNames));
  const calls = statements.flatMap((statement): Node[] => {
    if (statement.type !== 'ExpressionStatement') return [];
    const { expression } = statement;
    const call =
      expression.type === 'UnaryExpression' && expression.operator === 'void' ? expression.argument : expression;
    return callsOwn(call, own) ? [call] : [];
  });
  return calls.reduceRight(
    (text, { start, end }) => `${text.slice(0, start)}${NOTE_CALL}(${text.slice(start, end)})${text.slice(end)}`,
    code,
  );
}

function declaredNames(statement: Statement): string[] {
  if (statement.type === 'FunctionDeclaration') return [statement.id.name];
  if (statement.type !== 'VariableDeclaration') return [];
  return statement.declarations.flatMap(({ id }) => (id.type === 'Identifier' ? id.name : []));
}

/** `main()`, `(async () => {})()`, and either with `.then` or `.catch` after it. */
function callsOwn(expression: Expression, own: Set<string>): boolean {
  if (expression.type !== 'CallExpression') return false;
  const { callee } = expression;
  if (callee.type === 'MemberExpression') return callsOwn(callee.object as Expression, own);
  return callee.type === 'Identifier' ? own.has(callee.name) : /FunctionExpression$/.test(callee.type);
}
