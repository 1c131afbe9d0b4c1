import { Terminal } from '@xterm/xterm';
import '@xterm/xterm/css/xterm.css';
import { section } from './section.jsx';

section('terminal', 'command', (element) => {
  const terminal = new Terminal({ cols: 50, rows: 8 });
  let line = '';
  let ran;
  terminal.open(element);
  terminal.write('$ ');
  terminal.onData((data) => {
    for (const character of data) {
      terminal.write(character === '\r' ? '\r\n$ ' : character);
      if (character === '\r') [ran, line] = [line, ''];
      else line += character;
    }
  });
  return () => ran;
});
