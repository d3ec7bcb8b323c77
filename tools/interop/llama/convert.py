"""convert.py FOLDER: downloads two small models from Hugging Face, and writes them there in llama.cpp's format.

llama.cpp's own converter needs PyTorch, and conda-forge's package leaves it out.
"""

import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import gguf  # type: ignore[import-not-found]
import numpy  # type: ignore[import-not-found]
from huggingface_hub import hf_hub_download  # type: ignore[import-not-found]


def document(model: str, name: str) -> Any:
    return json.loads(Path(hf_hub_download(model, name)).read_text())


def weights(model: str) -> Iterator[tuple[str, Any]]:
    content = Path(hf_hub_download(model, "model.safetensors")).read_bytes()
    start = 8 + int.from_bytes(content[:8], "little")
    for name, entry in json.loads(content[8:start]).items():
        if entry.get("dtype") not in ("BF16", "F32"):
            continue
        raw = content[start + entry["data_offsets"][0] : start + entry["data_offsets"][1]]
        bits = numpy.frombuffer(raw, "<u2").astype("<u4") << 16 if entry["dtype"] == "BF16" else raw
        yield name, numpy.frombuffer(bits, "<f4").reshape(entry["shape"])


def begin(path: Path, architecture: str, model: str) -> tuple[Any, Any, list[str]]:
    """A writer with what both models share, the model's configuration, and its tokens."""
    config, tokenizer = document(model, "config.json"), document(model, "tokenizer.json")
    writer = gguf.GGUFWriter(path, architecture)
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    tokens = sorted(tokenizer["model"]["vocab"], key=tokenizer["model"]["vocab"].get)
    special = {it["content"] for it in tokenizer["added_tokens"]}
    writer.add_token_types([gguf.TokenType.CONTROL if it in special else gguf.TokenType.NORMAL for it in tokens])
    return writer, config, tokens


def finish(writer: Any) -> None:
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def write_chat_model(path: Path, model: str) -> None:
    writer, config, tokens = begin(path, "llama", model)
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_merges(document(model, "tokenizer.json")["model"]["merges"])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    head_size = config["hidden_size"] // config["num_attention_heads"]
    for name, values in weights(model):
        if name.endswith(("q_proj.weight", "k_proj.weight")):
            # llama.cpp rotates neighbours, where the original pairs the halves of each head.
            values = values.reshape(-1, 2, head_size // 2, values.shape[1]).swapaxes(1, 2).reshape(values.shape)
        kind = gguf.GGMLQuantizationType.Q8_0 if values.ndim == 2 else gguf.GGMLQuantizationType.F32
        writer.add_tensor(names.get_name(name, (".weight",)), gguf.quantize(values, kind), raw_dtype=kind)
    finish(writer)


def write_embedding_model(path: Path, model: str) -> None:
    writer, config, tokens = begin(path, "bert", model)
    writer.add_layer_norm_eps(config["layer_norm_eps"])
    writer.add_causal_attention(False)
    writer.add_pooling_type(gguf.PoolingType.MEAN)
    writer.add_tokenizer_model("bert")
    writer.add_token_type_count(config["type_vocab_size"])
    # llama.cpp marks the start of a word, where the original marks what continues one.
    marked = [it if it[0] + it[-1] == "[]" else it[2:] if it.startswith("##") else f"\u2581{it}" for it in tokens]
    writer.add_token_list(marked)
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.BERT, config["num_hidden_layers"])
    for name, values in weights(model):
        if not name.startswith("pooler."):
            writer.add_tensor(names.get_name(name, (".weight", ".bias")), values)
    finish(writer)


if __name__ == "__main__":
    write_chat_model(Path(sys.argv[1], "chat.gguf"), "HuggingFaceTB/SmolLM2-135M-Instruct")
    write_embedding_model(Path(sys.argv[1], "embedding.gguf"), "sentence-transformers/all-MiniLM-L6-v2")
