// tools/contracts writes this file.
export interface Services {
  /** How records changed, newest first */
  "audit.changes": {
    input: {
      actor?: string;
      /** The last id of the page before */
      before?: string;
      key?: string;
      limit?: number;
      module?: string;
      /** A run's id */
      runId?: string;
      /** A time in UTC, as 2030-01-31T12:00, or an age, as 30m, 12h or 7d */
      since?: string;
      /** A trace's id */
      traceId?: string;
      /** Of the record */
      type?: string;
    };
    output: {
      changes: Array<{
        /** The id of who signed in, or else uid:NUMBER */
        actor: string;
        audience: "agent" | "staff" | "all";
        /** Ids sort by time */
        id: string;
        key: string;
        module: string;
        new?: any;
        old?: any;
        /** The agent's run */
        runId?: string;
        /** In UTC */
        time: string;
        /** Shared by a call and all beneath it */
        traceId: string;
        transport: string;
        type: string;
      }>;
    };
  };
  /** Notes how a record changed */
  "audit.record": {
    input: {
      key: string;
      /** None if it is deleted */
      new?: any;
      /** None if it is created */
      old?: any;
      /** From db.begin. The entry exists only if that commits */
      transaction?: number;
      /** Of the record, such as contact */
      type: string;
    };
    output: any;
  };
  /** Deduplicates events and enqueues them, in one transaction */
  "channels.receive": {
    input: {
      channel: string;
      events: Array<{
        /** Of a status: the message's id, or its externalId */
        about?: string;
        /** By default `from` */
        conversation?: string;
        /** Whatever else arrived */
        data?: any;
        /** Where a reply goes */
        from?: string;
        /** The sender's. A second event of the channel with this id is dropped */
        id: string;
        subject?: string;
        /** Of a status, a word such as delivered */
        text?: string;
        type?: "message" | "status" | "other";
      }>;
      /** From db.begin */
      transaction?: number;
    };
    output: {
      accepted: number;
      duplicates: number;
    };
  };
  /** Addresses a text to the sender of the message that woke this run */
  "channels.replyToRun": {
    input: {
      /** All that they will read */
      text: string;
    };
    output: {
      channel: string;
      message: {
        /** By default `to` */
        conversation?: string;
        /** For an adapter that takes more */
        data?: any;
        /** Beside the text */
        html?: string;
        /** An inbound event's id */
        inReplyTo?: string;
        subject?: string;
        text: string;
        /** In the adapter's form, such as a mail address */
        to: string;
      };
      /** From db.begin. It is then only queued, if that commits */
      transaction?: number;
    };
  };
  /** Sends a message, at least once */
  "channels.send": {
    input: {
      channel: string;
      message: {
        /** By default `to` */
        conversation?: string;
        /** For an adapter that takes more */
        data?: any;
        /** Beside the text */
        html?: string;
        /** An inbound event's id */
        inReplyTo?: string;
        subject?: string;
        text: string;
        /** In the adapter's form, such as a mail address */
        to: string;
      };
      /** From db.begin. It is then only queued, if that commits */
      transaction?: number;
    };
    output: {
      channel: string;
      conversation: string;
      /** In UTC */
      created: string;
      id: string;
      /** The sender or the recipient */
      party: string;
      /** The last failure, or the last status that arrived */
      remark?: string;
      state: "received" | "sending" | "queued" | "sent" | "failed";
      text: string;
    };
  };
  /** Adds an entry to a stream of the journal */
  "db.append": {
    input: {
      body?: any;
      /** Such as a conversation's id */
      stream: string;
      /** From db.begin. Others who append to the stream wait for it */
      transaction?: number;
      type: string;
    };
    output: {
      body: any;
      /** From 1, without gaps, in the order of the commits */
      seq: number;
      /** In milliseconds since 1970 */
      timeMs: number;
      type: string;
    };
  };
  /** Which kind of database is in use */
  "db.backend": {
    input: object;
    output: {
      dialect: "sqlite" | "postgres";
    };
  };
  /** Starts a transaction */
  "db.begin": {
    input: object;
    output: {
      handle: number;
    };
  };
  /** Ends a transaction, and keeps its changes */
  "db.commit": {
    input: {
      handle: number;
    };
    output: any;
  };
  /** Reads a stream of the journal */
  "db.entries": {
    input: {
      /** The last `seq` that is known */
      after?: number;
      limit?: number;
      stream: string;
      /** From db.begin */
      transaction?: number;
    };
    output: {
      entries: Array<{
        body: any;
        /** From 1, without gaps, in the order of the commits */
        seq: number;
        /** In milliseconds since 1970 */
        timeMs: number;
        type: string;
      }>;
    };
  };
  /** Runs statements, all or none */
  "db.execute": {
    input: {
      /** Waits for the disk. Without it a change survives a killed Tenon, but perhaps not a power cut or a crash of PostgreSQL */
      durable?: boolean;
      /** Names that it waits for first, and holds until its transaction ends */
      locks?: Array<string>;
      /** Sent if and when its transaction commits */
      notices?: Array<{
        /** Up to 256 bytes */
        channel: string;
        /** Up to 1,024 bytes */
        payload?: string;
      }>;
      statements: Array<{
        /** Its result names its columns */
        named?: boolean;
        /** Unless it writes or finds a row, the batch is a `conflict` */
        needsRow?: boolean;
        params?: Array<any>;
        /** In place of `sql`, on PostgreSQL */
        postgres?: string;
        /** Exactly one statement */
        sql: string;
      }>;
      /** From db.begin */
      transaction?: number;
    };
    output: Array<{
      /** Rows that it wrote */
      changes: number;
      /** With `named`, where there is a row */
      columns?: Array<string>;
      /** Each with its columns in order */
      rows: Array<Array<any>>;
    }>;
  };
  /** Collects a channel's notices from now on */
  "db.listen": {
    input: {
      channel: string;
    };
    output: {
      handle: number;
    };
  };
  /** Ends a transaction, and drops its changes */
  "db.rollBack": {
    input: {
      handle: number;
    };
    output: any;
  };
  /** Waits for a subscription's next notices */
  "db.wait": {
    input: {
      /** From db.listen */
      subscription: number;
      /** After this it gives none */
      timeoutMs?: number;
    };
    output: {
      /** Some may be lost: there were too many, or the connection broke */
      missed?: boolean;
      /** Since the last wait. Equal ones may come as one */
      payloads: Array<string>;
    };
  };
  /** Tells the subscribers of an event */
  "events.publish": {
    input: {
      /** The publishing module's, a dot, and more */
      name: string;
      payload?: any;
      /** From db.begin */
      transaction?: number;
    };
    output: any;
  };
  /** Whether a URL's spelling is within reach */
  "http.judge": {
    input: {
      reach: {
        /** Allowed though not public: HOST, HOST:PORT or *.DOMAIN */
        allowHosts?: Array<string>;
      };
      url: string;
    };
    output: {
      allowed?: boolean;
      /** The place in allowHosts that lists it */
      entry?: number;
      /** In lower case, without a dot at its end */
      host?: string;
      /** It is a valid http or https URL */
      isHttp?: boolean;
      port?: number;
      reason: string;
    };
  };
  /** Makes one HTTP request */
  "http.request": {
    input: {
      /** The size of a streamed body. Without it, that goes in chunks */
      bodyBytes?: number;
      /** For the name, the connection and TLS */
      connectTimeoutMs?: number;
      /** Asks for a compressed body, and decodes it */
      decompress?: boolean;
      headers?: Record<string, string>;
      /** The largest body, after decompression: by default 64 MiB, or any size for a stream */
      maxBytes?: number;
      /** With 0, a redirect is the response */
      maxRedirects?: number;
      method?: string;
      /** Without it, any address */
      reach?: {
        /** Allowed though not public: HOST, HOST:PORT or *.DOMAIN */
        allowHosts?: Array<string>;
      };
      /** A redirect to another scheme, host or port is the response, with `next` and no body */
      sameOrigin?: boolean;
      /** The longest wait for a byte, once connected */
      stallTimeoutMs?: number;
      /** Sends the response as events, and not as the reply's bytes */
      stream?: boolean;
      /** The body is the call's streamed input, and not its bytes */
      streamedBody?: boolean;
      /** For all of it, with redirects */
      timeoutMs?: number;
      /** http or https */
      url: string;
    };
    output: {
      /** As sent, with names in lower case. Repeats are joined by commas, and cookies by newlines */
      headers: Record<string, string>;
      /** With sameOrigin: the whole URL of the redirect that was not followed */
      next?: string;
      status: number;
      /** After redirects, without user and password */
      url: string;
    };
  };
  /** Gives a message in the call's language */
  "i18n.format": {
    input: {
      /** Texts and numbers by name. A date is milliseconds since 1970 */
      arguments?: any;
      key: string;
      /** In place of the call's, as for a mail to someone else */
      locale?: string;
    };
    output: string;
  };
  /** Cancels a job that waits or runs */
  "jobs.cancel": {
    input: {
      id: string;
      /** From db.begin */
      transaction?: number;
    };
    output: any;
  };
  /** Saves how far a job has come, for its next attempt */
  "jobs.checkpoint": {
    input: {
      id: string;
      lease: string;
      progress: any;
    };
    output: any;
  };
  /** Adds a job to the queue */
  "jobs.enqueue": {
    input: {
      delaySeconds?: number;
      /** In place of the job's own */
      maxAttempts?: number;
      name: string;
      payload?: any;
      /** Higher ones go first */
      priority?: number;
      /** Jobs of this module with this key run one at a time, in order */
      serial?: string;
      /** While a job of this name waits or runs with this key, no other is added */
      singleton?: string;
      /** From db.begin. The job exists only if that commits */
      transaction?: number;
    };
    output: {
      /** False if its singleton was there */
      created?: boolean;
      id: string;
    };
  };
  /** Sets or removes a job's schedule */
  "jobs.schedule": {
    input: {
      /** Such as `0 9 * * mon-fri`. Without it the schedule is removed */
      cron?: string;
      /** Tells a job's schedules apart */
      key: string;
      /** The job's */
      name: string;
      payload?: any;
      timeZone?: string;
      /** From db.begin */
      transaction?: number;
    };
    output: any;
  };
  /** Where a job stands */
  "jobs.status": {
    input: {
      id: string;
      /** From db.begin */
      transaction?: number;
    };
    output: {
      attempts: number;
      /** In UTC */
      due: string;
      /** Of the last attempt that failed */
      error?: string;
      id: string;
      name: string;
      payload: any;
      progress?: any;
      result?: any;
      state: "waiting" | "running" | "done" | "dead" | "cancelled";
    };
  };
  /** Deletes an entry */
  "kv.delete": {
    input: {
      ifRevision?: string;
      key: string;
      /** By default the calling module's */
      space?: string;
      /** From db.begin */
      transaction?: number;
    };
    output: boolean;
  };
  /** The entry, or null if it is absent or expired */
  "kv.get": {
    input: {
      key: string;
      /** By default the calling module's */
      space?: string;
      /** From db.begin */
      transaction?: number;
    };
    output: {
      /** In milliseconds since 1970 */
      expiresMs?: number;
      key: string;
      /** New with each write, also after a deletion */
      revision: string;
      value: any;
    } | null;
  };
  /** Keys, in the order of their bytes */
  "kv.list": {
    input: {
      /** The last key of the page before */
      after?: string;
      limit?: number;
      prefix?: string;
      /** By default the calling module's */
      space?: string;
      /** From db.begin */
      transaction?: number;
    };
    output: {
      keys: Array<string>;
    };
  };
  /** Writes an entry */
  "kv.set": {
    input: {
      /** Only over this revision, or "absent" */
      ifRevision?: string;
      key: string;
      /** By default the calling module's */
      space?: string;
      /** From db.begin */
      transaction?: number;
      /** It expires after this long */
      ttlSeconds?: number;
      value: any;
    };
    output: {
      /** In milliseconds since 1970 */
      expiresMs?: number;
      key: string;
      /** New with each write, also after a deletion */
      revision: string;
      value: any;
    };
  };
  /** Deletes a scope's own notes */
  "memory.forget": {
    input: {
      /** In place of `id` */
      all?: boolean;
      /** Such as a thread's id. Without it, the project's own notes */
      conversation?: string;
      id?: string;
      /** By default the calling module's */
      space?: string;
      /** From db.begin */
      transaction?: number;
    };
    output: number;
  };
  /** A scope's own notes, the newest first */
  "memory.list": {
    input: {
      /** Such as a thread's id. Without it, the project's own notes */
      conversation?: string;
      limit?: number;
      /** By default the calling module's */
      space?: string;
    };
    output: {
      notes: Array<{
        conversation?: string;
        /** In UTC */
        created: string;
        id: string;
        text: string;
      }>;
    };
  };
  /** The notes that fit best, the best first */
  "memory.recall": {
    input: {
      /** Such as a thread's id. Without it, the project's own notes */
      conversation?: string;
      limit?: number;
      /** Plain words, with no syntax */
      query: string;
      /** By default the calling module's */
      space?: string;
    };
    output: {
      notes: Array<{
        conversation?: string;
        /** In UTC */
        created: string;
        id: string;
        text: string;
      }>;
    };
  };
  /** Keeps a note */
  "memory.remember": {
    input: {
      /** Such as a thread's id. Without it, the project's own notes */
      conversation?: string;
      /** By default the calling module's */
      space?: string;
      text: string;
      /** From db.begin */
      transaction?: number;
    };
    output: {
      conversation?: string;
      /** In UTC */
      created: string;
      id: string;
      text: string;
    };
  };
  /** What the workspace is and how to validate it */
  "project.profile": {
    input: object;
    output: {
      /** The commands come from the settings, not from discovery */
      commandsConfigured?: boolean;
      /** They come from a settings file that is not trusted, so they must ask before they run */
      commandsUntrusted?: boolean;
      /** What each finding rests on */
      evidence: Array<string>;
      /** The one language or build system, or tauri, mixed or unknown */
      kind: string;
      /** Of Node, else of Python; empty where there is none */
      packageManager: string;
      /** The named Node packages below the root */
      packages?: Array<{
        /** Relative to the root */
        folder: string;
        name: string;
      }>;
      /** One for each of validationCommands */
      plans?: Array<{
        /** Commands that check the same where one of its programs is not installed, best first */
        alternatives: Array<string>;
        command: string;
        /** The folder that it changes to; empty for the root */
        folder: string;
        /** What it and its scripts start in that folder */
        programs: Array<string>;
      }>;
      /** The project root, in which the commands run */
      root: string;
      /** Languages, build systems and layouts */
      stacks: Array<string>;
      /** Tests and builds that the commands leave out, and why */
      unchecked?: Array<string>;
      /** Shell commands, best first. Steps that depend on one another are joined by && */
      validationCommands: Array<string>;
      /** single-package, monorepo, mixed or unknown */
      workspace: string;
    };
  };
  /** Whether a script only checks */
  "project.script": {
    input: {
      /** In the root's package.json */
      name: string;
    };
    output: {
      /** Why it is no check: it fixes, watches, deploys or publishes */
      hazard?: string;
    };
  };
  /** Draws a sequence's next number, from 1 */
  "sequences.next": {
    input: {
      /** The number is padded with zeros to this many */
      digits?: number;
      /** Names the sequence */
      prefix: string;
      /** From db.begin. If it rolls back, the number is drawn again */
      transaction?: number;
    };
    output: {
      number: number;
      /** Such as INV-0001 */
      value: string;
    };
  };
  /** The headers that sign a body */
  "signatures.sign": {
    input: {
      /** The same in each attempt. It has no dot */
      id?: string;
      scheme?: "standard" | "github";
      /** The newest first. `standard` signs with each, and `github` with that one */
      secrets: Array<string>;
      /** In seconds since 1970. By default now */
      timestamp?: number;
    };
    output: Record<string, string>;
  };
  /** Checks a body's signature */
  "signatures.verify": {
    input: {
      /** With names in lower case */
      headers: Record<string, string>;
      scheme?: "standard" | "github";
      /** Any of them will do, so that one can be rotated */
      secrets: Array<string>;
      /** How far the timestamp may be from now */
      toleranceSeconds?: number;
    };
    output: {
      /** To deduplicate by. GitHub signs no id, so there it is the body's SHA-256 */
      id: string;
      /** Which one it was, from 0 */
      secret: number;
    };
  };
  /** Hands a mail to a server */
  "smtp.send": {
    input: {
      /** A bare address */
      from: string;
      password?: string;
      timeoutMs?: number;
      tls?: "remote" | "required" | "none";
      /** Bare addresses */
      to: Array<string>;
      /** smtp://HOST:PORT for STARTTLS, or smtps://HOST:PORT */
      url: string;
      username?: string;
    };
    output: any;
  };
  /** Deletes an object */
  "storage.delete": {
    input: {
      key: string;
      /** By default the calling module's */
      space?: string;
      /** From db.begin. A later write frees the bytes */
      transaction?: number;
    };
    output: boolean;
  };
  /** Streams an object's content */
  "storage.get": {
    input: {
      key: string;
      /** At most this many bytes */
      length?: number;
      offset?: number;
      /** By default the calling module's */
      space?: string;
    };
    output: {
      contentType: string;
      key: string;
      metadata: Record<string, string>;
      /** In UTC */
      modified: string;
      /** Absent where a presigned upload went straight to S3 */
      sha256?: string;
      size: number;
    };
  };
  /** Objects, in the order of their keys' bytes */
  "storage.list": {
    input: {
      /** The `next` of the page before */
      after?: string;
      limit?: number;
      prefix?: string;
      space?: string;
    };
    output: {
      /** Absent on the last page */
      next?: string;
      objects: Array<{
        contentType: string;
        key: string;
        metadata: Record<string, string>;
        /** In UTC */
        modified: string;
        /** Absent where a presigned upload went straight to S3 */
        sha256?: string;
        size: number;
      }>;
    };
  };
  /** A URL that expires, for one object */
  "storage.presign": {
    input: {
      contentType?: string;
      expiresSeconds?: number;
      key: string;
      metadata?: Record<string, string>;
      method?: "GET" | "PUT";
      /** Content of another size is refused */
      size?: number;
      /** By default the calling module's */
      space?: string;
    };
    output: {
      /** In UTC */
      expires: string;
      method: "GET" | "PUT";
      url: string;
    };
  };
  /** Stores an object */
  "storage.put": {
    input: {
      contentType?: string;
      key: string;
      metadata?: Record<string, string>;
      /** Content of another size is refused */
      size?: number;
      /** By default the calling module's */
      space?: string;
    };
    output: {
      contentType: string;
      key: string;
      metadata: Record<string, string>;
      /** In UTC */
      modified: string;
      /** Absent where a presigned upload went straight to S3 */
      sha256?: string;
      size: number;
    };
  };
  /** An object's row, or null */
  "storage.stat": {
    input: {
      key: string;
      /** By default the calling module's */
      space?: string;
    };
    output: {
      contentType: string;
      key: string;
      metadata: Record<string, string>;
      /** In UTC */
      modified: string;
      /** Absent where a presigned upload went straight to S3 */
      sha256?: string;
      size: number;
    } | null;
  };
  /** Deletes vectors */
  "vectors.delete": {
    input: {
      collection: string;
      ids: Array<string>;
      /** By default the calling module's */
      space?: string;
      /** From db.begin */
      transaction?: number;
    };
    output: number;
  };
  /** Deletes a collection */
  "vectors.drop": {
    input: {
      collection: string;
      /** By default the calling module's */
      space?: string;
      /** From db.begin */
      transaction?: number;
    };
    output: boolean;
  };
  /** The collections */
  "vectors.list": {
    input: {
      /** By default the calling module's */
      space?: string;
    };
    output: Array<{
      collection: string;
      count: number;
      dimensions: number;
    }>;
  };
  /** The nearest vectors, the best first */
  "vectors.search": {
    input: {
      collection: string;
      filter?: Record<string, any>;
      limit?: number;
      /** By default the calling module's */
      space?: string;
      vector: Array<number>;
    };
    output: {
      matches: Array<{
        id: string;
        metadata: Record<string, any>;
        /** The cosine, from -1 to 1 */
        score: number;
      }>;
    };
  };
  /** Adds vectors, or replaces those with the same ids */
  "vectors.upsert": {
    input: {
      collection: string;
      items: Array<{
        id: string;
        metadata?: Record<string, any>;
        vector: Array<number>;
      }>;
      /** By default the calling module's */
      space?: string;
      /** From db.begin */
      transaction?: number;
    };
    output: any;
  };
  /** Changes files, all or none */
  "workspace.change": {
    input: {
      /** Checks all, and changes nothing */
      dryRun?: boolean;
      /** From workspace.lock. This call ends it */
      lock?: number;
      /** In order: each sees what the earlier ones did */
      operations: Array<{
        action: "write" | "remove" | "move" | "mode" | "link" | "prune";
        /** Sets or clears the x bits, and keeps the others */
        executable?: boolean;
        /** The version that `path` must have by then, or else `conflict` */
        expect?: string;
        /** Permission bits */
        mode?: number;
        /** A move may replace a file */
        overwrite?: boolean;
        path: string;
        /** Removes a folder that is not empty */
        recursive?: boolean;
        /** A write takes the next so many of the payload's bytes */
        size?: number;
        to?: string;
      }>;
      /** Owners whose verb-only paths may be written */
      unlock?: Array<string>;
    };
    output: Array<{
      /** True for what a build or an install makes */
      buildOutput?: boolean;
      effect: "added" | "changed" | "deleted";
      path: string;
    }>;
  };
  /** Which rule decides on a path */
  "workspace.decide": {
    input: {
      path: string;
      write?: boolean;
    };
    output: {
      access: "writable" | "memory" | "verb_only" | "read_only" | "hidden" | "outside";
      allowed?: boolean;
      hint: string;
      /** FILE:LINE, default, or module NAME */
      origin: string;
      /** With links followed */
      path: string;
      /** Where it is on the host, if allowed. It need not exist */
      realPath?: string;
      /** Why it is refused */
      reason: string;
      /** The pattern that decides */
      rule: string;
    };
  };
  /** What is at a path */
  "workspace.inspect": {
    input: {
      path: string;
      write?: boolean;
    };
    output: {
      /** With the links before its last name followed */
      path: string;
      /** Of a link */
      target?: string;
      /** Absent where nothing is */
      type?: "file" | "folder" | "link" | "other";
    };
  };
  /** Lists a folder */
  "workspace.list": {
    input: {
      path?: string;
    };
    output: {
      /** By name */
      entries: Array<{
        name: string;
        size: number;
        /** Of a link */
        target?: string;
        type: "file" | "folder" | "link" | "other";
      }>;
      path: string;
    };
  };
  /** Locks the project against other changes */
  "workspace.lock": {
    input: object;
    output: {
      handle: number;
    };
  };
  /** What a change would do */
  "workspace.preview": {
    input: {
      /** Checks all, and changes nothing */
      dryRun?: boolean;
      /** From workspace.lock. This call ends it */
      lock?: number;
      /** In order: each sees what the earlier ones did */
      operations: Array<{
        action: "write" | "remove" | "move" | "mode" | "link" | "prune";
        /** Sets or clears the x bits, and keeps the others */
        executable?: boolean;
        /** The version that `path` must have by then, or else `conflict` */
        expect?: string;
        /** Permission bits */
        mode?: number;
        /** A move may replace a file */
        overwrite?: boolean;
        path: string;
        /** Removes a folder that is not empty */
        recursive?: boolean;
        /** A write takes the next so many of the payload's bytes */
        size?: number;
        to?: string;
      }>;
      /** Owners whose verb-only paths may be written */
      unlock?: Array<string>;
    };
    output: {
      /** As git writes it; empty for no change */
      text: string;
    };
  };
  /** Reads a file */
  "workspace.read": {
    input: {
      /** Most bytes. Without it, more than 64 MiB is an error */
      length?: number;
      offset?: number;
      path: string;
    };
    output: {
      /** Permission bits */
      mode: number;
      /** With links followed */
      path: string;
      /** Of the whole file */
      size: number;
      /** Stands for the content, where all of it was read */
      version?: string;
    };
  };
  /** Reads files that are to be changed */
  "workspace.readChangeable": {
    input: {
      paths: Array<string>;
    };
    output: Array<{
      /** Permission bits */
      mode: number;
      /** With links followed */
      path: string;
      /** Of the whole file */
      size: number;
      /** Stands for the content, where all of it was read */
      version?: string;
    }>;
  };
}
