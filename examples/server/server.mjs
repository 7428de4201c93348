// node server.mjs classifier.fewfold 8080, then: curl --data-binary @photo.jpg localhost:8080
import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { InputError, loadBundle } from 'fewfold';

const [bundle, port = '8080'] = process.argv.slice(2);
const classifier = await loadBundle(bundle);

const server = createServer(async (request, response) => {
  response.setHeader('content-type', 'application/json');
  try {
    if (!(Number(request.headers['content-length']) <= 50e6)) throw new InputError('send up to 50 MB');
    response.end(JSON.stringify(await classifier.classify(await buffer(request))));
  } catch (error) {
    response.statusCode = error instanceof InputError ? 400 : 500;
    response.end(JSON.stringify({ error: String(error) }));
  }
});
server.listen(Number(port), '127.0.0.1', () => console.log(JSON.stringify(server.address())));
