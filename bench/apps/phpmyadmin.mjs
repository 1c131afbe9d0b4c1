// Debian's phpMyAdmin on a MariaDB of its own: apt-get install --no-install-recommends phpmyadmin php-cli mariadb-server
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { output, serve, until, untilAnswering, write } from '../support/servers.mjs';

const SEED = `CREATE DATABASE shop; USE shop;
  CREATE TABLE orders (id INT AUTO_INCREMENT PRIMARY KEY, customer VARCHAR(60), placed DATE, total DECIMAL(8,2),
    status ENUM('new','paid','sent','lost'), flags SET('gift','rush','bulk'), note TEXT);
  INSERT INTO orders (customer, placed, total, status, flags, note) SELECT CONCAT('Customer ', seq),
    '2027-01-01' + INTERVAL seq DAY, seq * 7.5, 1 + seq % 4, seq % 8, CONCAT('Order note ', seq) FROM seq_1_to_60;`;

const ROWS = [
  '1\tNordlys AS\t2027-03-04\t1250.50',
  '2\tKovač & Sons\t2026-11-30\t80.00',
  '3\tTanaka KK\t2027-01-15\t0.00',
];
const COLUMNS = [/^id\tint.*\tPRI\tauto_increment$/, /^name\tvarchar\(80\)/, /^since\tdate/, /^credit\tdecimal\(8,2\)/];

/** The rows that a query gives, with tabs between their cells. The database has a socket, and no port. */
export async function query(folder, sql) {
  const socket = path.join(folder, 'db.sock');
  const args = ['--no-defaults', '--default-character-set=utf8mb4', '-S', socket, '-u', 'root', '-NBe', sql];
  return (await output('mariadb', args)).split('\n').filter(Boolean);
}

export async function start(folder, port) {
  const inFolder = (...parts) => path.join(folder, ...parts);
  const own = ['--no-defaults', `--datadir=${inFolder('db')}`, `--user=${os.userInfo().username}`];
  fs.mkdirSync(inFolder('php-temp'), { recursive: true });
  await output('mariadb-install-db', [...own, '--auth-root-authentication-method=normal', '--skip-test-db']);
  const database = [...own, '--skip-networking', `--socket=${inFolder('db.sock')}`, '--character-set-server=utf8mb4'];
  const stops = [serve('/usr/sbin/mariadbd', database, { log: inFolder('db.log') })];

  // A copy, since Debian's reads its settings from /etc.
  fs.cpSync('/usr/share/phpmyadmin', inFolder('pma'), { recursive: true });
  const vendor = inFolder('pma/libraries/vendor_config.php');
  const settings = inFolder('pma.php');
  write(vendor, fs.readFileSync(vendor, 'utf8').replace('/etc/phpmyadmin/config.inc.php', settings));
  write(
    settings,
    `<?php $cfg['blowfish_secret'] = str_repeat('k', 32); $cfg['TempDir'] = '${inFolder('php-temp')}';
    $cfg['VersionCheck'] = false; $cfg['SendErrorReports'] = 'never';
    $cfg['Servers'][1] = ['auth_type' => 'config', 'host' => 'localhost', 'socket' => '${inFolder('db.sock')}',
      'user' => 'root', 'password' => '', 'AllowNoPassword' => true];`,
  );
  const php = ['-d', `session.save_path=${inFolder('php-temp')}`, '-d', 'opcache.enable_cli=1'];
  const env = { PATH: process.env.PATH, PHP_CLI_SERVER_WORKERS: '3' };
  stops.push(
    serve('php', [...php, '-S', `127.0.0.1:${port}`], { cwd: inFolder('pma'), env, log: inFolder('php.log') }),
  );
  const url = `http://127.0.0.1:${port}`;
  await until('MariaDB', () => query(folder, 'SELECT 1'));
  await query(folder, SEED);
  await untilAnswering(url);
  return { urls: { phpmyadmin: url }, stop: () => stops.map((stop) => stop()) };
}

const rowsOf = ({ folder }, sql) => query(folder, sql).catch(() => []);

export const TASKS = [
  {
    app: 'phpmyadmin',
    text: 'Without writing SQL, create a table suppliers in the database shop, with the columns id (INT, primary key, auto increment), name (VARCHAR of 80), since (DATE) and credit (DECIMAL 8,2).',
    async isDone(run) {
      const columns = await rowsOf(
        run,
        `SELECT column_name, column_type, column_key, extra FROM information_schema.columns
         WHERE table_schema = 'shop' AND table_name = 'suppliers' ORDER BY ordinal_position`,
      );
      return columns.length === COLUMNS.length && COLUMNS.every((column, index) => column.test(columns[index]));
    },
  },
  {
    app: 'phpmyadmin',
    text: 'Without writing SQL, add these suppliers in this order: Nordlys AS, since 4 March 2027, credit 1250.50; Kovač & Sons, since 30 November 2026, credit 80; Tanaka KK, since 15 January 2027, credit 0.',
    isDone: async (run) => (await rowsOf(run, 'SELECT * FROM shop.suppliers ORDER BY id')).join() === ROWS.join(),
  },
  {
    app: 'phpmyadmin',
    text: 'Export that table as CSV with phpMyAdmin’s own export, with the column names in the first row. The file may stay where the tool saves it.',
    isDone({ folder, env }) {
      const wanted = ['id\tname\tsince\tcredit', ...ROWS].map((row) => `"${row.replaceAll('\t', '","')}"`).join('\n');
      const csvFilesIn = (place, recursive) =>
        (fs.existsSync(place) ? fs.readdirSync(place, { recursive }) : [])
          .filter((name) => name.endsWith('.csv'))
          .map((name) => fs.readFileSync(path.join(place, name), 'utf8'));
      const files = [...csvFilesIn(folder, false), ...csvFilesIn(process.cwd(), false), ...csvFilesIn(env.HOME, true)];
      return files.some((text) => text.replaceAll('\r', '').trim() === wanted);
    },
  },
];
