import { render } from 'preact';
import { App } from './app.tsx';
import { Line } from './line.ts';

render(<App line={new Line()} />, document.body);
