"""Getting used to the pen. Nothing drawn here is scored."""

from mcidesk.language import later
from mcidesk.tasks.artwork import to_draw_on
from mcidesk.tasks.spec import Task

PRACTICE = Task("practice", later("Pen practice"), "practice", stimulus=to_draw_on("practice"))
