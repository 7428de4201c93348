// A classifier inside a server of your own, behind a key if API_KEY is set. For one alone, use "fewfold serve".
//   API_KEY=secret node server.mjs classifier.fewfold 8080
//   curl -H 'x-api-key: secret' --data-binary @photo.jpg localhost:8080/model/classify
import { hash, timingSafeEqual } from 'node:crypto';
import { createServer } from 'node:http';
import { getRequestListener } from '@hono/node-server';
import { createHandler, loadBundle } from 'fewfold';

const [bundle, port = '8080'] = process.argv.slice(2);
const key = process.env.API_KEY;
const digest = (/** @type {string} */ text) => hash('sha256', text, 'buffer');

const handler = createHandler(await loadBundle(bundle), {
  prefix: '/model',
  authorize: ({ headers }) =>
    key === undefined || timingSafeEqual(digest(headers.get('x-api-key') ?? ''), digest(key)),
});
const model = getRequestListener(handler);

const server = createServer((request, response) => {
  if (request.method === 'POST' && request.url === '/') request.url = '/model/classify';
  if (request.url?.startsWith('/model')) void model(request, response);
  else response.end('The rest of your site is here.\n');
});
server.listen(Number(port), '127.0.0.1', () => console.log(JSON.stringify(server.address())));
