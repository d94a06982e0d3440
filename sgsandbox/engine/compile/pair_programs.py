"""A query's values and `where` as instructions over columns, with a value for each neighbour."""

from typing import NamedTuple

from sgsandbox import arithmetic
from sgsandbox.engine import model as m
from sgsandbox.engine.compile.assembler import Assembler, salt_of
from sgsandbox.grammar.formula import Code, Instruction, Shared, code_of, operand_count, value_of


class PairInstruction(NamedTuple):
    operator: int
    argument: int
    operands: tuple[int, ...] = (0, 0, 0)


class PairProgram:
    """Common parts are computed once, and what is the same for all neighbours only once for the observer."""

    def __init__(self, assembler: Assembler, constants: dict[str, int] | None = None) -> None:
        """`constants` has the columns that all programs share, by their number's exact text."""
        self._assembler, self._constants = assembler, constants
        self.columns: dict[PairInstruction, int] = {}
        self._shared: dict[tuple[Shared, str], int | Code] = {}
        self._uniforms: dict[Code, int] = {}

    def add(self, code: Code, salt: str) -> int:
        """Returns the column of its result."""
        return self._column_of(self._translate(code, salt))

    def _emit(self, instruction: PairInstruction) -> int:
        return self.columns.setdefault(instruction, len(self.columns))

    def _column_of(self, operand: int | Code) -> int:
        if isinstance(operand, int):
            return operand
        number, constants = value_of(operand), self._constants
        if constants is not None and isinstance(number, float) and len(constants) < m.PAIR_CONSTANTS:
            return constants.setdefault((number + 0.0).hex(), m.LONGEST_CODE + len(constants))
        if operand not in self._uniforms:
            self._uniforms[operand] = self._emit(PairInstruction(m.UNIFORM, self._assembler.value(value_of(operand))))
        return self._uniforms[operand]

    def _translate(self, code: Code, salt: str) -> int | Code:
        """A column, or the code of a value that is the same for all neighbours."""
        stack: list[int | Code] = []
        for instruction in code:
            operator, argument = instruction
            operands = [stack.pop() for _ in range(operand_count(operator))][::-1]
            uniform = [operand for operand in operands if isinstance(operand, tuple)]
            if isinstance(argument, Shared):
                if (argument, salt) not in self._shared:
                    self._shared[argument, salt] = self._translate(argument.code, salt)
                stack.append(inner if isinstance(inner := self._shared[argument, salt], int) else (instruction,))
            elif operator == arithmetic.OTHER:
                stack.append(self._emit(PairInstruction(operator, self._assembler.other_fields.index(argument))))
            elif len(uniform) == len(operands) and operator != arithmetic.RANDOM:
                stack.append((*(each for operand in uniform for each in operand), instruction))
            else:
                stack.append(self._operation(instruction, operands, salt))
        return stack[0]

    def _operation(self, instruction: Instruction, operands: list[int | Code], salt: str) -> int:
        operator, draw = instruction
        if operator == arithmetic.POWER and operands[1] == code_of(2):  # the same bits, in a loop that vectorises
            operator, operands = arithmetic.MULTIPLY, [operands[0]] * 2
        columns = (*map(self._column_of, operands), 0, 0)[:3]
        assert isinstance(draw, float)
        return self._emit(
            PairInstruction(operator, salt_of(salt) + int(draw) if operator == arithmetic.RANDOM else 0, columns)
        )
