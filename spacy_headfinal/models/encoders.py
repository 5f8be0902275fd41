"""Makes a spacy-transformers encoder cheap enough to train and run on a CPU."""

from typing import Any

from spacy.language import Language


def economise(nlp: Language, frozen_layers: int = 0) -> None:
    """Freeze the embeddings, most of which are for other languages, and use bfloat16 if fast."""
    for _, component in nlp.pipeline:
        encoder = getattr(getattr(component, "model", None), "transformer", None)
        if encoder is not None and encoder.get_input_embeddings().weight.requires_grad:
            encoder.get_input_embeddings().requires_grad_(False)
            if frozen_layers:
                _freeze_lowest(encoder, frozen_layers)
            _use_bfloat16(encoder)


def _freeze_lowest(encoder: Any, count: int) -> None:
    """With all below them, so that the backward pass stops there."""
    layers: Any = getattr(getattr(encoder, "encoder", None), "layer", ())
    if not 0 < count < len(layers):
        raise ValueError(f"frozen_layers needs a BERT-like encoder of more than {count} layers")
    encoder.embeddings.requires_grad_(False)
    layers[:count].requires_grad_(False)


def _use_bfloat16(encoder: Any) -> None:
    import torch

    is_native = getattr(torch.cpu, "_is_avx512_bf16_supported", lambda: False)()
    if encoder.device.type != "cpu" or not is_native:
        return
    if hasattr(encoder, "set_attn_implementation"):
        encoder.set_attn_implementation("eager")  # with dropout, the fused one goes back to float32
    forward = encoder.forward

    def in_bfloat16(*arguments: Any, **options: Any) -> Any:
        with torch.autocast("cpu", torch.bfloat16):
            output = forward(*arguments, **options)
        return type(output)(**{name: values.float() for name, values in output.items()})

    encoder.forward = in_bfloat16
