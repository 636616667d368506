// An npm registry with one package, whose install script would leave a file.
import { once } from "node:events";
import { createServer } from "node:http";
import { createTarGzip } from "nanotar";

export const NPM_SET_UP = `echo '{"name":"app","version":"1.0.0"}' > package.json`;

export async function registry(t) {
  const authorizations = new Set();
  const manifest = (version) => ({ name: "@demo/pad", version, scripts: { postinstall: "touch script-ran" } });
  const server = createServer(async (request, response) => {
    authorizations.add(request.headers.authorization);
    const version = /([\d.]+)\.tgz$/.exec(request.url)?.[1];
    if (version)
      return response.end(
        await createTarGzip([{ name: "package/package.json", data: JSON.stringify(manifest(version)) }]),
      );
    if (decodeURIComponent(request.url) !== "/@demo/pad") return response.writeHead(404).end("{}");
    const entry = (one) => [one, { ...manifest(one), dist: { tarball: `${url}pad-${one}.tgz` } }];
    const versions = Object.fromEntries(["1.0.0", "2.0.0"].map(entry));
    response.end(JSON.stringify({ name: "@demo/pad", "dist-tags": { latest: "2.0.0" }, versions }));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close());
  const url = `http://127.0.0.1:${server.address().port}/`;
  return { url, authorizations };
}
