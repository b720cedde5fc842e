"""Prompt templates: Jinja files named `<operation>.jinja`. Each part that asks keeps its own in prompts/."""

from pathlib import Path

import jinja2
import jinja2.meta

import preact_nav_core
from preact_nav_core.errors import PreactError

_SUFFIX = ".jinja"


class Templates:
    """The templates in `folder`, each replaced by the user's file of the same name in `prompts_dir`.

    With `text_only`, every placeholder holds text, so a replacement is tried out at once.
    """

    def __init__(self, folder: Path, prompts_dir: str = "", *, text_only: bool = False) -> None:
        originals = {path.name: _read(path) for path in folder.glob(f"*{_SUFFIX}")}
        replacements = _replacements(prompts_dir, set(originals)) if prompts_dir else {}
        self._jinja = _environment(originals | {path.name: _read(path) for path in replacements.values()})
        for name, path in replacements.items():
            offered = _fields(_environment(originals), name)
            _check(path, self._jinja, offered)
            if text_only:
                self.render(path.stem, **dict.fromkeys(offered, "null"))

    def render(self, operation: str, /, **fields: object) -> str:
        try:
            return self._jinja.get_template(operation + _SUFFIX).render(fields).strip()
        except (jinja2.TemplateError, TypeError, ValueError, ArithmeticError) as error:
            raise PreactError(
                f"The prompt template {operation}{_SUFFIX} could not be filled in: {error}. Correct the template."
            ) from error


def _environment(sources: dict[str, str]) -> jinja2.Environment:
    loader = jinja2.DictLoader(sources)
    return jinja2.Environment(loader=loader, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True)


def _read(path: Path) -> str:
    try:
        text = path.read_text(encoding="utf-8-sig")
    except (OSError, UnicodeError) as error:
        raise PreactError(f"The prompt template {path} could not be read: {error}. Save it as UTF-8 text.") from error
    if not text.strip() or "\0" in text:
        raise PreactError(f"The prompt template {path} is empty or is not text. Save the prompt in it as UTF-8.")
    return text


def _replacements(prompts_dir: str, wanted: set[str]) -> dict[str, Path]:
    """One folder may hold the prompts of several reasoners, so a file need only be known to one of them."""
    folder = Path(prompts_dir).expanduser()
    known = wanted | {path.name for path in Path(preact_nav_core.__file__).parent.glob(f"**/prompts/*{_SUFFIX}")}
    files = {path.name: path for path in folder.glob("[!.]*")}
    advice = f"Templates are named: {', '.join(sorted(known))}."
    for name in files:
        meant = name.partition(".")[0].lower() + _SUFFIX
        if name not in known and (name.endswith(_SUFFIX) or meant in known - files.keys()):
            raise PreactError(f"The file {folder / name} in reasoner.prompts_dir replaces no prompt. {advice}")
    if not known & files.keys():
        raise PreactError(f"The setting reasoner.prompts_dir='{prompts_dir}' is not a folder with templates. {advice}")
    return {name: path for name, path in files.items() if name in wanted}


def _fields(environment: jinja2.Environment, name: str, parents: tuple[str, ...] = ()) -> set[str]:
    """The placeholders of a template and of those that it includes."""
    if name in parents:
        raise jinja2.TemplateError(f"{name} includes itself")
    assert environment.loader
    tree = environment.parse(environment.loader.get_source(environment, name)[0], name)
    included = filter(None, jinja2.meta.find_referenced_templates(tree))
    return jinja2.meta.find_undeclared_variables(tree).union(
        *(_fields(environment, other, (*parents, name)) for other in included)
    )


def _check(path: Path, environment: jinja2.Environment, offered: set[str]) -> None:
    try:
        unknown = _fields(environment, path.name) - offered
    except jinja2.TemplateSyntaxError as error:
        where = f"{path.with_name(error.name or path.name)}, line {error.lineno}"
        raise PreactError(f"The prompt template {where}, is not valid Jinja: {error.message} Correct it.") from error
    except jinja2.TemplateError as error:
        raise PreactError(f"The prompt template {path} has a bad include ({error}). Correct it.") from error
    if unknown:
        raise PreactError(
            f"The prompt template {path} uses {', '.join(sorted(unknown))}, which it is not given. "
            f"It may use: {', '.join(sorted(offered)) or 'no placeholders'}."
        )
