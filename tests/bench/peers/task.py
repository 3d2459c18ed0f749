"""A data agent as an Inspect AI task. It fails unless every answer is right."""

import asyncio
import sys

import duckdb
import inspect_ai
from inspect_ai.dataset import FieldSpec, csv_dataset
from inspect_ai.scorer import CORRECT, INCORRECT, Score, Scorer, Target, accuracy, scorer
from inspect_ai.solver import TaskState, generate, system_message, use_tools
from inspect_ai.tool import Tool, tool


@tool
def query() -> Tool:
    database = duckdb.connect()
    database.execute("CREATE TABLE orders AS FROM 'orders.csv'")

    def fetch(sql: str) -> str:
        with database.cursor() as cursor:
            return "\n".join(",".join(map(str, row)) for row in cursor.execute(sql).fetchall())

    async def execute(sql: str) -> str:
        """Runs SQL, and gives the rows.

        Args:
            sql: The query.
        """
        return await asyncio.to_thread(fetch, sql)

    return execute


@scorer(metrics=[accuracy()])
def same_total() -> Scorer:
    async def score(state: TaskState, target: Target) -> Score:
        return Score(value=CORRECT if abs(float(state.output.completion) - float(target.text)) <= 0.01 else INCORRECT)

    return score


def main() -> int:
    task = inspect_ai.Task(
        dataset=csv_dataset("cases.csv", FieldSpec(input="question", target="total")),
        solver=[system_message("Answer from the table orders."), use_tools(query()), generate()],
        scorer=same_total(),
    )
    # The log is kept, as our history is. What only serves someone who watches the run is off.
    [log] = inspect_ai.eval(
        task,
        model="openai/bench",
        model_args={"responses_api": False},
        display="none",
        log_realtime=False,
        ctl_server=False,
    )
    if log.status != "success" or log.results is None:
        print(log.error.traceback if log.error else log.status, file=sys.stderr)
        return 2
    return 0 if log.results.scores[0].metrics["accuracy"].value == 1 else 1


if __name__ == "__main__":
    sys.exit(main())
