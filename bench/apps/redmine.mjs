// Debian's Redmine on SQLite: apt-get install --no-install-recommends redmine redmine-sqlite ruby-webrick sqlite3
import fs from 'node:fs';
import path from 'node:path';
import { cache } from '../support/pages.mjs';
import { output, serve, untilAnswering, write } from '../support/servers.mjs';

export const LOGIN = { user: 'admin', password: 'bench-password' };

const SEED = `
  ActiveRecord::Migration.verbose = false
  ActiveRecord::Base.connection.migration_context.migrate
  ActiveRecord::Base.descendants.each { |model| model.reset_column_information unless model.abstract_class? }
  Redmine::DefaultData::Loader.load('en')
  Setting.notified_events = []
  admin = User.find_by_login('admin')
  admin.update!(password: '${LOGIN.password}', must_change_passwd: false)
  User.current = admin
  project = Project.create!(name: 'Warehouse', identifier: 'warehouse', trackers: Tracker.all.to_a)
  %w[Ann_Lee Bob_Marsh Carla_Diaz Dev_Patel Eva_Novak].each do |name|
    first, last = name.split('_')
    user = User.new(firstname: first, lastname: last, mail: "#{first.downcase}@example.test")
    user.login = first.downcase
    user.save!
    Member.create!(user: user, project: project, roles: [Role.find_by_name('Developer')])
  end
  %w[1.0 1.1 2.0].each { |name| Version.create!(project: project, name: name) }
  (1..30).each { |n| Issue.create!(project: project, tracker: Tracker.first, author: admin, subject: "Shelf #{n} needs labels") }
`;

const SERVER = `require 'rack'
  Rack::Handler::WEBrick.run(Rails.application, Host: '127.0.0.1', Port: ENV['PORT'], AccessLog: [])`;

/** The rows that a query gives, as objects. */
export async function query(folder, sql) {
  const args = ['-readonly', '-json', '-cmd', '.timeout 5000', path.join(folder, 'redmine.db'), sql];
  return JSON.parse((await output('sqlite3', args)) || '[]');
}

export async function start(folder, port) {
  // A copy, since Debian's keeps its settings and data in /etc and /var.
  const root = path.join(folder, 'redmine');
  const own = ['instances', 'Gemfile.lock', 'config/database.yml'].map((name) => `/usr/share/redmine/${name}`);
  fs.cpSync('/usr/share/redmine', root, { recursive: true, filter: (source) => !own.includes(source) });
  fs.copyFileSync('/usr/share/redmine/Gemfile.lock', path.join(root, 'Gemfile.lock'));
  const instance = (name) => path.join(root, 'instances/default', name);
  const database = path.join(folder, 'redmine.db');
  write(instance('config/database.yml'), { production: { adapter: 'sqlite3', database, timeout: 5000 } });
  write(instance('config/secret_key.txt'), 'k'.repeat(64));
  for (const name of ['log', 'tmp', 'files', 'public']) fs.mkdirSync(instance(name));
  const env = { PATH: process.env.PATH, HOME: folder, LANG: 'C.UTF-8', RAILS_ENV: 'production', PORT: String(port) };
  const options = { cwd: root, env: { ...env, RAILS_SERVE_STATIC_FILES: '1' } };
  const webrick = path.dirname((await output('gem', ['which', 'webrick'])).trim());
  // Bundler would hide the web server, which is not in Redmine's Gemfile.
  const script = (code) => ['-I', webrick, '-r', './config/environment', '-e', code];

  // The migrations take far longer than all the rest.
  const seeded = path.join(cache, 'redmine.db');
  if (fs.existsSync(seeded)) fs.copyFileSync(seeded, database);
  else {
    await output('ruby', script(SEED), options);
    fs.cpSync(database, seeded);
  }
  const stop = serve('ruby', script(SERVER), { ...options, log: path.join(folder, 'redmine.log') });
  const url = `http://127.0.0.1:${port}`;
  await untilAnswering(url);
  return { urls: { redmine: url }, stop };
}

async function filed({ folder }) {
  const issues = await query(
    folder,
    `SELECT i.*, t.name tracker, s.name status, p.name priority, u.login assignee,
       (SELECT group_concat(login) FROM watchers JOIN users ON users.id = user_id WHERE watchable_id = i.id) watchers,
       (SELECT group_concat(notes) FROM journals WHERE journalized_id = i.id) notes
     FROM issues i JOIN trackers t ON t.id = tracker_id JOIN issue_statuses s ON s.id = status_id
       JOIN enumerations p ON p.id = priority_id LEFT JOIN users u ON u.id = assigned_to_id WHERE i.id > 30`,
  );
  const [issue] = issues;
  if (issues.length !== 1) return undefined;
  const firstDue = `SELECT old_value FROM journal_details WHERE prop_key = 'due_date' ORDER BY id LIMIT 1`;
  const watchers = (issue.watchers ?? '')
    .split(',')
    .filter((login) => login !== LOGIN.user && login !== issue.assignee);
  return { ...issue, watchers: watchers.sort(), firstDue: (await query(folder, firstDue))[0]?.old_value };
}

export const TASKS = [
  {
    app: 'redmine',
    text: `Sign in as ${LOGIN.user} with the password ${LOGIN.password}. In the project Warehouse, file a Feature "Add a loading dock" with the description "North side, two doors.", the priority High, assigned to Carla Diaz, starting on 1 March 2027 and due on 15 April 2027, watched by Ann Lee and Dev Patel.`,
    async isDone(run) {
      const issue = await filed(run);
      if (!issue) return false;
      const { tracker, subject, description, priority, assignee, start_date, firstDue, due_date, watchers } = issue;
      return (
        [tracker, subject, description, priority, assignee, start_date, firstDue ?? due_date].join('|') ===
          'Feature|Add a loading dock|North side, two doors.|High|carla|2027-03-01|2027-04-15' &&
        watchers.includes('ann')
      );
    },
  },
  {
    app: 'redmine',
    text: 'Then edit that issue: make it In Progress, 30 % done and due on 3 May 2027, with the note "Permit is late." Have Eva Novak watch it in place of Dev Patel.',
    async isDone(run) {
      const { status, done_ratio, due_date, watchers, notes } = (await filed(run)) ?? {};
      return (
        [status, done_ratio, due_date, watchers].join('|') === 'In Progress|30|2027-05-03|ann,eva' &&
        notes.includes('Permit is late.')
      );
    },
  },
];
