/** What was done in one seed, for its summary and for the history of a failure. */

export class Journal {
  readonly startedAt = Date.now()
  readonly entries: Array<{ readonly at: number; readonly tenant?: string; readonly text: string }> = []
  readonly phases: Array<{ readonly phase: string; readonly at: number }> = []
  readonly counts: Record<"actions" | "faults" | "hits" | "checks", Record<string, number>> = {
    actions: {},
    faults: {},
    hits: {},
    checks: {},
  }

  note(text: string, tenant?: string): void {
    this.entries.push({ at: Date.now(), tenant, text })
  }

  enter(phase: string): void {
    this.phases.push({ phase, at: Date.now() })
    this.note(`phase: ${phase}`)
  }

  count(group: keyof Journal["counts"], what: string, times = 1): void {
    this.counts[group][what] = (this.counts[group][what] ?? 0) + times
  }
}
