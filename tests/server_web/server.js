// A real `loam serve` in a folder of its own, and the commands that talk to it.
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { promisify } from "node:util";

export class Server {
  root = mkdtempSync(join(tmpdir(), "loam-web-"));
  env = { HOME: this.root, PATH: process.env.PATH };

  async start(listen = "127.0.0.1:0") {
    const flags = [`-listen=${listen}`, "-isolation=off", "-workers=1", `-allow-repository=${this.root}/*`];
    this.process = spawn(process.env.LOAM, ["serve", ...flags], { env: this.env });
    let printed = "";
    this.url = await new Promise((resolve, reject) => {
      const hear = (text) => {
        const [, url] = /Listening on (\S+)\n/.exec((printed += text)) ?? [];
        if (url) resolve(url);
      };
      this.process.stdout.on("data", hear);
      this.process.stderr.on("data", hear);
      this.process.on("exit", () => reject(new Error(printed)));
    });
    this.adminToken = readFileSync(join(this.root, ".local/state/loam/server/admin-token"), "utf8").trim();
  }

  async stop() {
    if (this.process.exitCode !== null) return;
    this.process.kill();
    await once(this.process, "exit");
  }

  async remove() {
    await this.stop();
    rmSync(this.root, { recursive: true });
  }

  write(name, text) {
    mkdirSync(dirname(join(this.root, name)), { recursive: true });
    writeFileSync(join(this.root, name), text);
  }

  async run(program, ...words) {
    return (await promisify(execFile)(program, words, { cwd: this.root, env: this.env })).stdout;
  }

  loam(...words) {
    return this.run(process.env.LOAM, ...words);
  }
}
