import { render } from 'preact';

render(<h1>tabyard</h1>, document.body);
