/**
 * A real Tenon for a module's tests, with a scratch project and database. The module runs confined.
 * `tenon module build --test` runs the tests, and tells this where the build is.
 */
export class Host {
  /**
   * `settings` are the user's own. `permissions` replace those of the manifest, as to reach a test's server.
   * Each secret goes to the hosts that the permissions name for it.
   */
  constructor(setup?: { settings?: object; secrets?: Record<string, string>; permissions?: object });
  /** The project's root: a new, empty folder. */
  readonly root: string;
  /** Runs `tenon --json WORDS`, and gives its result. A failure throws a TenonError. */
  run(words: string[], stdin?: string): any;
  tool(name: string, input?: object): any;
  /** Runs the jobs that are due. */
  work(): void;
  /** Serves on this machine while `use` runs. `host.run(["auth", "key", "create"])` makes a key. */
  serve(use: (url: string) => unknown): Promise<void>;
  /** Removes the scratch folders, as the end of the process does. */
  close(): void;
}
