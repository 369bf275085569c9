package testllama

import (
	"bufio"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// GGUF's codes for the types of values and of tensors.
const (
	typeUint32, typeInt32, typeFloat32, typeString, typeArray = 4, 5, 6, 8, 9
	tensorFloat32, tensorBFloat16                             = 0, 30
	normalToken, controlToken                                 = 1, 3
	alignment                                                 = 32
)

// A checkpoint is the JSON files of a SmolLM2 model, read into one value.
type checkpoint struct {
	Hidden    uint32  `json:"hidden_size"`
	Inner     uint32  `json:"intermediate_size"`
	Layers    uint32  `json:"num_hidden_layers"`
	Heads     uint32  `json:"num_attention_heads"`
	KeyHeads  uint32  `json:"num_key_value_heads"`
	Window    uint32  `json:"max_position_embeddings"`
	Epsilon   float32 `json:"rms_norm_eps"`
	Theta     float32 `json:"rope_theta"`
	First     uint32  `json:"bos_token_id"`
	Last      uint32  `json:"eos_token_id"`
	Template  string  `json:"chat_template"`
	Tokenizer struct {
		Vocab  map[string]int
		Merges []string
	} `json:"model"`
	Added []struct{ ID int } `json:"added_tokens"`
}

// A field is one key of a GGUF file's header, with its encoded type and value.
type field struct {
	key   string
	value []byte
}

func number[T uint32 | uint64 | int32 | float32](dst []byte, values ...T) []byte {
	dst, _ = binary.Append(dst, binary.LittleEndian, values) // these types have fixed sizes
	return dst
}

func text(dst []byte, s string) []byte { return append(number(dst, uint64(len(s))), s...) }

func (c *checkpoint) fields() []field {
	kind := func(codes ...uint32) []byte { return number(nil, codes...) }
	texts := func(list []string) []byte {
		data := number(kind(typeArray, typeString), uint64(len(list)))
		for _, s := range list {
			data = text(data, s)
		}
		return data
	}
	tokens := make([]string, len(c.Tokenizer.Vocab))
	for token, id := range c.Tokenizer.Vocab {
		tokens[id] = token
	}
	kinds := slices.Repeat([]int32{normalToken}, len(tokens))
	for _, token := range c.Added {
		kinds[token.ID] = controlToken
	}
	return []field{
		{"general.architecture", text(kind(typeString), "llama")},
		{"llama.context_length", kind(typeUint32, c.Window)},
		{"llama.embedding_length", kind(typeUint32, c.Hidden)},
		{"llama.feed_forward_length", kind(typeUint32, c.Inner)},
		{"llama.block_count", kind(typeUint32, c.Layers)},
		{"llama.attention.head_count", kind(typeUint32, c.Heads)},
		{"llama.attention.head_count_kv", kind(typeUint32, c.KeyHeads)},
		{"llama.attention.layer_norm_rms_epsilon", number(kind(typeFloat32), c.Epsilon)},
		{"llama.rope.freq_base", number(kind(typeFloat32), c.Theta)},
		{"tokenizer.ggml.model", text(kind(typeString), "gpt2")},
		{"tokenizer.ggml.pre", text(kind(typeString), "smollm")},
		{"tokenizer.ggml.tokens", texts(tokens)},
		{"tokenizer.ggml.merges", texts(c.Tokenizer.Merges)},
		{"tokenizer.ggml.token_type", number(number(kind(typeArray, typeInt32), uint64(len(kinds))), kinds...)},
		{"tokenizer.ggml.bos_token_id", kind(typeUint32, c.First)},
		{"tokenizer.ggml.eos_token_id", kind(typeUint32, c.Last)},
		{"tokenizer.chat_template", text(kind(typeString), c.Template)},
	}
}

// A tensor is an entry of a safetensors file, whose numbers are all bfloat16.
type tensor struct {
	Shape   []uint64
	Offsets [2]int64 `json:"data_offsets"`
}

// convert writes the checkpoint in a folder as a GGUF file. The converter that
// comes with llama.cpp would need PyTorch.
func convert(folder, target string) error {
	var c checkpoint
	for _, name := range []string{"config.json", "tokenizer.json", "tokenizer_config.json"} {
		data, err := os.ReadFile(filepath.Join(folder, name))
		if err = errors.Join(err, json.Unmarshal(data, &c)); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	weights, err := os.Open(filepath.Join(folder, "model.safetensors"))
	if err != nil {
		return err
	}
	defer weights.Close()
	var indexSize int64
	var tensors map[string]tensor
	if err := errors.Join(binary.Read(weights, binary.LittleEndian, &indexSize), json.NewDecoder(weights).Decode(&tensors)); err != nil {
		return err
	}
	delete(tensors, "__metadata__")

	file, err := os.Create(target)
	if err != nil {
		return err
	}
	defer file.Close()
	out := bufio.NewWriter(file) // which keeps its first error for Flush
	_, _ = out.Write(c.header(tensors))
	for _, name := range slices.Sorted(maps.Keys(tensors)) {
		t := tensors[name]
		data := make([]byte, t.Offsets[1]-t.Offsets[0])
		if _, err := weights.ReadAt(data, 8+indexSize+t.Offsets[0]); err != nil {
			return err
		}
		switch {
		case len(t.Shape) == 1:
			data = widen(data)
		case strings.Contains(name, "q_proj"), strings.Contains(name, "k_proj"):
			data = interleave(data, int(2*c.Hidden), int(c.Hidden/c.Heads))
		}
		_, _ = out.Write(data)
	}
	return out.Flush()
}

func (c *checkpoint) header(tensors map[string]tensor) []byte {
	rename := strings.NewReplacer("model.embed_tokens", "token_embd", "model.norm", "output_norm", "model.layers", "blk",
		"input_layernorm", "attn_norm", "post_attention_layernorm", "ffn_norm", "self_attn.o", "attn_output",
		"self_attn.", "attn_", "mlp.", "ffn_", "_proj", "")
	const version uint32 = 3
	fields := c.fields()
	header := number(number([]byte("GGUF"), version), uint64(len(tensors)), uint64(len(fields)))
	for _, f := range fields {
		header = append(text(header, f.key), f.value...)
	}
	var offset uint64
	for _, name := range slices.Sorted(maps.Keys(tensors)) {
		t := tensors[name]
		kind, size := uint32(tensorBFloat16), uint64(t.Offsets[1]-t.Offsets[0])
		if len(t.Shape) == 1 {
			kind, size = tensorFloat32, 2*size
		}
		shape := slices.Clone(t.Shape)
		slices.Reverse(shape)
		header = number(text(header, rename.Replace(name)), uint32(len(shape)))
		header = number(number(number(header, shape...), kind), offset)
		offset += size
	}
	return append(header, make([]byte, -len(header)&(alignment-1))...)
}

// widen turns bfloat16 numbers into float32 ones.
func widen(data []byte) (wide []byte) {
	for value := range slices.Chunk(data, 2) {
		wide = append(wide, 0, 0, value[0], value[1])
	}
	return wide
}

// interleave alternates the rows of the two halves of each attention head, which
// is the order that llama.cpp's rotary embedding expects.
func interleave(data []byte, rowSize, headRows int) (mixed []byte) {
	for head := range slices.Chunk(data, rowSize*headRows) {
		rows := slices.Collect(slices.Chunk(head, rowSize))
		for i := range headRows / 2 {
			mixed = append(append(mixed, rows[i]...), rows[headRows/2+i]...)
		}
	}
	return mixed
}
