<script setup lang="ts">
import { computed, ref, watch } from "vue";
import { useSaving } from "@/managing/actions";
import { bodyOf, draftOf } from "@/managing/draft";
import NameFields from "@/managing/NameFields.vue";
import SettingsFields from "@/managing/SettingsFields.vue";
import TestButton from "@/managing/TestButton.vue";
import { api, ok, type Schema } from "@/shared/api";
import FormDialog from "@/shared/FormDialog.vue";
import { t } from "@/shared/i18n";
import { useLoad } from "@/shared/load";
import LoadState from "@/shared/LoadState.vue";

/** Defines a channel, or edits `channel`. It is `settled` after any try to save, which may show another's change. */
const props = defineProps<{ channel?: Schema<"Channel"> }>();
const emit = defineEmits<{ settled: [] }>();
const isOpen = defineModel<boolean>({ required: true });

const types = useLoad(() => ok(api.GET("/api/channel-types")));
const type = ref<Schema<"ChannelTypeName">>("dingtalk");
const options = computed(() => types.data.value?.items.find((each) => each.type === type.value)?.settings ?? []);

const about = ref({ name: "", description: "", is_default: false });
const draft = ref(draftOf([]));
const given = computed(() => bodyOf(options.value, draft.value));

watch(isOpen, () => {
  if (!isOpen.value) return;
  const { name = "", description = "", is_default = false } = props.channel ?? {};
  about.value = { name, description, is_default };
  type.value = props.channel?.type ?? "dingtalk";
});

const LOCAL = { settings: { zone: Intl.DateTimeFormat().resolvedOptions().timeZone } };
watch([isOpen, options], () => (draft.value = draftOf(options.value, props.channel ?? LOCAL)));

const test = () =>
  ok(api.POST("/api/channel-tests", { body: { name: props.channel?.name, type: type.value, ...given.value } }));

function send(): Promise<unknown> {
  const { name, ...rest } = about.value;
  const body = { ...rest, ...given.value };
  return props.channel
    ? api.PUT("/api/channels/{name}", {
        params: { path: { name } },
        body: { ...body, revision: props.channel.revision },
      })
    : api.POST("/api/channels", { body: { ...body, name, type: type.value } });
}
const { save, failure } = useSaving(isOpen, send, () => emit("settled"));
</script>

<template>
  <FormDialog
    v-model="isOpen"
    :title="channel ? `${channel.name} · ${t(`channels.types.${channel.type}`)}` : t('channels.new')"
    :action="t('shared.save')"
    :submit="save"
    width="680px"
  >
    <LoadState v-slot="{ data }" :load="types">
      <NameFields v-model:name="about.name" v-model:description="about.description" :is-new="!channel">
        <el-form-item :label="t('channels.type')">
          <el-select v-model="type">
            <el-option
              v-for="each in data.items"
              :key="each.type"
              :value="each.type"
              :label="t(`channels.types.${each.type}`)"
            />
          </el-select>
        </el-form-item>
      </NameFields>
      <SettingsFields :key="type" v-model="draft" :options="options" :stored="channel" :error="failure" />
      <el-checkbox v-model="about.is_default" class="default">{{ t("channels.default_choice") }}</el-checkbox>
      <TestButton
        :label="t('channels.test')"
        :passed="t('channels.passed')"
        :failed="t('channels.failed')"
        :subject="[type, given]"
        :test="test"
      />
    </LoadState>
  </FormDialog>
</template>

<style scoped>
.default {
  margin-bottom: 12px;
}
</style>
