import { render } from 'preact';
import { App } from './app.tsx';
import { ignoreDoublePresses } from './double-press.ts';
import { Line } from './line.ts';

ignoreDoublePresses();
render(<App line={new Line()} />, document.body);
